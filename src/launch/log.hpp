#pragma once

#include <string>
#include <vector>

#include "base/time.hpp"

namespace wattmark::launch {

// Makes ROOT/CASE-TIME, or with a number after it if that exists, and returns its path. Throws Failure.
std::string make_log_folder(const std::string& root, const std::string& case_name, WallTime now);

// The last lines that are not blank, fit for a terminal. None if the file cannot be read.
std::vector<std::string> log_tail(const std::string& path, std::size_t max_lines);

}  // namespace wattmark::launch
