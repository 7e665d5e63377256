#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace wattmark::report {

// Adds to a CI step's summary. Its limit is the whole file's, and other commands of the step write to it too,
// so `text_within` is told how many bytes are left. Throws Failure.
void append_to_summary_file(const std::string& path,
                            const std::function<std::string(std::size_t)>& text_within);

}  // namespace wattmark::report
