#pragma once

#include "base/interrupt.hpp"
#include "launch/launcher.hpp"
#include "launch/node_commands.hpp"
#include "launch/process.hpp"

namespace wattmark::launch {

// A program whose stdin stays open for as long as we live and want it to.
class Leashed {
 public:
  Leashed(const matrix::Invocation& invocation, const std::string& log_path);
  Process& process() const { return *process_; }
  void release() { leash_.reset(); }

 private:
  Descriptor leash_;
  std::unique_ptr<Process> process_;
};

// A node's container for one phase. The daemon runs it, out of reach of our signals and Slurm's, so it and
// each server in it end when their stdin does: that happens even if wattmark is killed.
class DockerContainer {
 public:
  // Returns when it runs, after any pull. Throws Failure.
  DockerContainer(const matrix::Cluster& cluster, const NodeFacts& node, const std::string& log_path,
                  const StopFlag& stop);
  ~DockerContainer() { remove(); }
  DockerContainer(const DockerContainer&) = delete;
  DockerContainer& operator=(const DockerContainer&) = delete;

  // `placed` is a `docker exec`. What outlasts its stop ends with the container.
  static std::unique_ptr<Server> start(const Placed& placed);

 private:
  void remove();

  std::string name_;
  Leashed client_;
};

}  // namespace wattmark::launch
