#include "matrix/host.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"

namespace wattmark::matrix {
namespace {

bool is_program(const std::string& path) {
  return ::access(path.c_str(), X_OK) == 0;
}

std::string find_llama_program(Variables environment) {
  if (const auto& named = environment["WATTMARK_LLAMA_SERVER"]; !named.empty()) return named;
  const bool on_path = std::ranges::any_of(split(environment["PATH"], ':'), [](std::string_view folder) {
    return is_program(std::string(folder) + "/llama-server");
  });
  const std::string& cache = environment["XDG_CACHE_HOME"];
  const auto installed =
      (cache.empty() ? environment["HOME"] + "/.cache" : cache) + "/wattmark/llama/bin/llama-server";
  return !on_path && is_program(installed) ? installed : "llama-server";
}

}  // namespace

Host this_host() {
  Host host;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto equals = text.find('=');
    if (equals != std::string_view::npos)
      host.environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  std::error_code unreadable;
  const auto self = std::filesystem::read_symlink("/proc/self/exe", unreadable);
  if (!unreadable) host.wattmark_program = self;
  host.llama_program = find_llama_program(host.environment);
  return host;
}

}  // namespace wattmark::matrix
