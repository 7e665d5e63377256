#include "matrix/host.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/programs.hpp"
#include "base/text.hpp"

namespace wattmark::matrix {
namespace {

std::string find_llama_program(Variables environment) {
  if (const auto& named = environment["WATTMARK_LLAMA_SERVER"]; !named.empty()) return named;
  const bool on_path = is_installed("llama-server", environment["PATH"]);
  const std::string& cache = environment["XDG_CACHE_HOME"];
  const auto installed =
      (cache.empty() ? environment["HOME"] + "/.cache" : cache) + "/wattmark/llama/bin/llama-server";
  return !on_path && is_installed(installed, "") ? installed : "llama-server";
}

}  // namespace

std::string Host::variable(std::string_view name) const {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : std::string(trimmed(found->second));
}

Origin origin_of(const Host& host) {
  const auto first_of = [&](std::initializer_list<std::string_view> names) {
    const auto* set = std::ranges::find_if(names, [&](auto name) { return !host.variable(name).empty(); });
    return set == names.end() ? "" : host.variable(*set);
  };
  Origin origin{first_of({"GITHUB_SHA", "CI_COMMIT_SHA", "BUILDKITE_COMMIT", "GIT_COMMIT"}),
                first_of({"CI_JOB_URL", "BUILDKITE_BUILD_URL", "BUILD_URL"})};
  const std::string server = host.variable("GITHUB_SERVER_URL");
  const std::string repository = host.variable("GITHUB_REPOSITORY");
  const std::string run = host.variable("GITHUB_RUN_ID");
  if (!repository.empty() && !run.empty())
    origin.run_url =
        (server.empty() ? "https://github.com" : server) + "/" + repository + "/actions/runs/" + run;
  return origin;
}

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
