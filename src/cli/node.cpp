#include "cli/commands.hpp"
#include "sweep/node_run.hpp"

namespace wattmark::cli {
namespace {

struct NodeOptions {
  std::string job_folder, phase;
};

}  // namespace

void add_node(Command& root) {
  Command command = root.subcommand("node", "Do one node's part of a Slurm job; only `run` has a use for it");
  auto& options = command.options<NodeOptions>();
  command.text("job", options.job_folder, "FOLDER", "The job's folder");
  command.text("phase", options.phase, "NAME", "The phase to run");
  command.action([&options] {
    return sweep::run_on_node(options.job_folder, options.phase, stop_on_signals()) ? exit_done : exit_failed;
  });
}

}  // namespace wattmark::cli
