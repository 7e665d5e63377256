#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace wattmark {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

// The one way in for users' text files. Gives UTF-8 with "\n" line ends, whether the file has a BOM,
// is UTF-16, or ends its lines with CRLF or CR. Throws InputError if it is missing, too large or not text.
std::string read_text_file(const std::string& path, std::size_t max_bytes);

// Calls `visit` with each line that is not blank, trimmed, and its number from 1.
void for_each_line(std::string_view text, const std::function<void(std::string_view, std::size_t)>& visit);

// Replaces the file in one step, so a reader sees the old content or the new. Makes its folder.
void write_file(const std::string& path, std::string_view content);

}  // namespace wattmark
