#include "sweep/offline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "base/text.hpp"
#include "launch/node_commands.hpp"
#include "workload/tokenizer/hub.hpp"

namespace wattmark::sweep {
namespace {

bool is_here(const std::string& path) {
  return ::access(path.c_str(), F_OK) == 0;
}

// A cached tokenizer alone has no configuration beside it.
bool is_cached_model(const std::string& name) {
  const auto model = workload::tokenizer::parse_hub_model(name);
  const auto tokenizer = model ? workload::tokenizer::cached_tokenizer(*model) : std::nullopt;
  return tokenizer && is_here(std::filesystem::path(*tokenizer).replace_filename("config.json"));
}

std::vector<std::string> missing_from(const matrix::Case& resolved, bool with_containers) {
  std::vector<std::string> missing;
  if (resolved.deployment.simulated) return missing;
  for (const std::string& weights : resolved.weights) {
    if (!is_here(weights) && !is_cached_model(weights))
      missing.push_back(fmt::format("the model '{}'", printable(weights)));
  }
  const matrix::Cluster& cluster = resolved.cluster;
  if (!with_containers || cluster.container == matrix::ContainerRuntime::none) return missing;
  for (const std::string& mount : cluster.mounts) {
    const std::string outside = mount.substr(0, mount.find(':'));
    if (outside.starts_with('/') && !is_here(outside) && std::ranges::count(resolved.weights, outside) == 0)
      missing.push_back(fmt::format("the mount '{}'", printable(outside)));
  }
  // Docker's images are on the nodes, where it is told not to pull.
  if (cluster.container != matrix::ContainerRuntime::docker &&
      !(launch::is_image_file(cluster) && is_here(cluster.image))) {
    missing.push_back(fmt::format("the image file '{}'", printable(cluster.image)));
  }
  return missing;
}

}  // namespace

void go_offline() {
  ::setenv("HF_HUB_OFFLINE", "1", 1);
}

void check_present(std::span<const matrix::Case> cases, bool with_containers) {
  std::set<std::string> missing;
  const matrix::Case* first = nullptr;
  for (const matrix::Case& resolved : cases) {
    for (std::string& thing : missing_from(resolved, with_containers)) {
      missing.insert(std::move(thing));
      if (first == nullptr) first = &resolved;
    }
  }
  if (first == nullptr) return;
  const std::vector<std::string> things(missing.begin(), missing.end());
  throw InputError(first->where, "--offline finds no copy of " + joined(things, ", "),
                   "fetch each to a disk that this host and the nodes share, and give its path");
}

}  // namespace wattmark::sweep
