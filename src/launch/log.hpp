#pragma once

#include <string>
#include <vector>

#include "base/time.hpp"

namespace wattmark::launch {

// Makes ROOT/CASE-TIME or ROOT/CASE-RUN-TIME, with a number after it if that exists, and returns its path.
// Throws Failure.
std::string make_log_folder(const std::string& root, const std::string& case_name, WallTime now,
                            const std::string& run = {});

// Throws Failure.
void make_folder(const std::string& path);

// The start of a log folder's name: the case's, cut and made fit for a file name.
std::string folder_stem(const std::string& case_name);

// The last lines that are not blank, fit for a terminal. None if the file cannot be read.
std::vector<std::string> log_tail(const std::string& path, std::size_t max_lines);

}  // namespace wattmark::launch
