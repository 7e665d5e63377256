#include "launch/log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>

#include "base/compact_time.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"

namespace wattmark::launch {

void make_folder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw Failure(fmt::format("cannot make {}: {}", printable(path), error.message()));
}

std::string folder_stem(const std::string& case_name) {
  std::string name = case_name.substr(0, 100);
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-' && c != '.'; }, '_');
  return name;
}

std::string make_log_folder(const std::string& root, const std::string& case_name, WallTime now,
                            const std::string& run) {
  const std::string name = folder_stem(case_name) + (run.empty() ? "" : "-" + run);
  const std::string stem = std::filesystem::path(root) / (name + "-" + compact_time(iso_utc(now)));

  for (int attempt = 1;; ++attempt) {
    std::string folder = attempt == 1 ? stem : fmt::format("{}-{}", stem, attempt);
    std::error_code error;
    if (std::filesystem::create_directories(folder, error)) return folder;
    if (error) {
      throw Failure(fmt::format("cannot make the log folder {}: {}", printable(folder), error.message()),
                    "set 'runner.log_root' to a folder that you can write");
    }
  }
}

std::vector<std::string> log_tail(const std::string& path, std::size_t max_lines) {
  constexpr std::streamoff max_bytes = 16384;
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  file.seekg(std::max<std::streamoff>(0, file.tellg() - max_bytes));
  std::string text(max_bytes, '\0');
  text.resize(file.read(text.data(), max_bytes).gcount());
  std::ranges::replace(text, '\r', '\n');  // Progress bars.

  std::vector<std::string> lines;
  for_each_line(text, [&](std::string_view line, std::size_t) { lines.push_back(printable(line)); });
  lines.erase(lines.begin(), lines.end() - static_cast<std::ptrdiff_t>(std::min(max_lines, lines.size())));
  return lines;
}

}  // namespace wattmark::launch
