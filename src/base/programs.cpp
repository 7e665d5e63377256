#include "base/programs.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/text.hpp"

namespace wattmark {

bool is_installed(const std::string& program, std::string_view search_path) {
  const auto can_run = [](const std::string& path) { return ::access(path.c_str(), X_OK) == 0; };
  if (program.find('/') != std::string::npos) return can_run(program);
  return std::ranges::any_of(split(search_path, ':'), [&](std::string_view folder) {
    return can_run(std::string(folder) + "/" + program);
  });
}

}  // namespace wattmark
