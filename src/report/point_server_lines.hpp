#pragma once

#include <map>
#include <string>
#include <vector>

namespace wattmark::report {

// The main figures of a summary's `server_metrics` in a few lines of words. The JSON has the rest.
std::vector<std::string> server_lines(const std::map<std::string, double>& figures);

}  // namespace wattmark::report
