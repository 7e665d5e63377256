#include "base/environment.hpp"

#include <cstdlib>
#include <filesystem>

#include "base/text.hpp"

namespace wattmark {

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || trimmed(value).empty()) return std::nullopt;
  return std::string(trimmed(value));
}

std::optional<std::string> user_cache(std::string_view folder) {
  using Path = std::filesystem::path;
  if (const auto cache = environment_variable("XDG_CACHE_HOME")) return (Path(*cache) / folder).string();
  if (const auto home = environment_variable("HOME")) return (Path(*home) / ".cache" / folder).string();
  return std::nullopt;
}

}  // namespace wattmark
