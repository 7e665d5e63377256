#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/load_flags.hpp"
#include "cli/load_runner.hpp"
#include "report/point_view.hpp"
#include "store/store.hpp"

namespace wattmark::cli {
namespace {

struct LoadOptions {
  LoadFlags flags;
  std::string db = store::default_location, artifact_dir;
  bool json = false;
};

int run_load(const LoadOptions& options) {
  const auto point =
      run_and_store(options.flags.plan(), {.deployment = options.flags.deployment()}, options.db);
  if (options.json) {
    fmt::print("{}\n", pretty_json(report::point_json(point)));
    for (const auto& reason : point.summary.verdict.reasons) fmt::print(stderr, "invalid: {}\n", reason);
  } else {
    fmt::print("{}", report::point_text(point));
  }
  return point.summary.verdict.valid ? exit_done : exit_failed;
}

}  // namespace

void add_load(Command& root) {
  Command command =
      root.subcommand("load", "Drive load against a running server, and store what it delivers");
  auto& options = command.options<LoadOptions>();
  options.flags.declare(command);
  command.section("Output");
  command.text("--db", options.db, "FILE", "The store");
  command.flag("--json", options.json, "Print the result as JSON");
  command.action([&options] { return run_load(options); });
}

}  // namespace wattmark::cli
