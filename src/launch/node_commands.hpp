#pragma once

#include <string>
#include <vector>

#include "matrix/case.hpp"

// What one node of a job runs in one phase. Nothing here starts anything.
namespace wattmark::launch {

struct NodeFacts {
  std::string name;        // The scheduler's.
  std::string job_folder;  // Absolute. Its name is unique, and so names the job's containers.
  std::uint32_t rank = 0;
  matrix::PhaseKind phase = matrix::PhaseKind::benchmark;
  matrix::GpuVendor gpu_vendor = matrix::GpuVendor::unknown;  // For a case that does not say.
  bool infiniband = true;
  bool offline = false;
};

// The variable that carries a role's script to its shell. A command line would show its keys to every user of
// the node, and Slurm's accounting would keep them.
constexpr const char* script_variable = "WATTMARK_SCRIPT";
constexpr const char* container_ready_line = "wattmark: the container is up";

// wattmark's own router and simulated engines run on the node itself: the image need not have wattmark.
bool is_contained(const matrix::Cluster& cluster, const matrix::Role& role, const matrix::Host& host);

// Sets the environment, makes the folders that it names under `cache_folder`, and becomes the program.
std::string role_script(const matrix::Invocation& invocation, const std::string& cache_folder);

// Runs `script` on the node, or in its container. Under Docker, the script gets TERM when stdin ends.
matrix::Invocation script_runner(const matrix::Cluster& cluster, bool contained, const NodeFacts& node,
                                 const std::string& script);

std::string container_name(const NodeFacts& node);
// The node's Docker container. It prints `container_ready_line`, and lasts until its stdin ends.
std::vector<std::string> docker_run(const matrix::Cluster& cluster, const NodeFacts& node);

// Whether the runtime takes the image for a file or folder, and not for a name in a registry.
bool is_image_file(const matrix::Cluster& cluster);

}  // namespace wattmark::launch
