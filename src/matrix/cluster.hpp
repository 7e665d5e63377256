#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "matrix/host.hpp"

namespace wattmark::matrix {

class Block;

enum class GpuVendor { unknown, amd, nvidia };
enum class ContainerRuntime { docker, apptainer, pyxis, none };

// What a case asks of a scheduler and its containers. An empty text is not asked for.
struct Cluster {
  std::uint32_t node_count = 1;
  std::vector<std::string> nodes;  // To choose among: at least `node_count`, or none to leave it open.
  std::string account, partition, time_limit;
  std::optional<std::uint32_t> cpus_per_task, gpus_per_node;
  GpuVendor gpu_vendor = GpuVendor::unknown;
  std::string listen_address = "0.0.0.0";

  ContainerRuntime container = ContainerRuntime::none;  // Docker if there is an image, unless told otherwise.
  std::string image;
  std::vector<std::string> mounts;  // "PATH" or "PATH:PATH_INSIDE". The model's and the draft's come first.
  std::vector<std::string> forward_prefixes;  // The user's, beside the standard ones.
};

Cluster read_cluster(const Block& settings);

// The host's variables that enter a container. A role's own environment always does.
Variables forwarded(const Cluster& cluster, const Variables& host_environment);

}  // namespace wattmark::matrix
