#include <fmt/core.h>

#include <filesystem>

#include "cli/commands.hpp"
#include "cli/matrix_options.hpp"
#include "sweep/outcome.hpp"
#include "sweep/sweep.hpp"

namespace wattmark::cli {
namespace {

struct RunOptions {
  MatrixOptions matrix;
  std::string db = store::default_location;
  std::unique_ptr<launch::Launcher> (*make_launcher)() = launch::local_launcher;
  bool resume = false, dry_run = false;
};

int list_what_would_run(const RunOptions& options, sweep::Agenda agenda) {
  if (options.resume && std::filesystem::exists(options.db)) {
    sweep::keep_finished(agenda, store::Store(options.db, store::Access::read_only).points());
  }
  fmt::print("{}", matrix::listing(sweep::cases_left(agenda), options.matrix.json));
  return exit_done;
}

int run_matrix(const RunOptions& options) {
  const auto cases = options.matrix.resolve();
  const auto launcher = options.make_launcher();
  for (const matrix::Case& resolved : cases) launcher->check(resolved);
  sweep::Agenda agenda = sweep::make_agenda(cases);
  if (options.dry_run) return list_what_would_run(options, std::move(agenda));

  store::Store store(options.db, store::Access::write);
  if (options.resume) sweep::keep_finished(agenda, store.points());
  report::LiveView view;
  const auto results = sweep::run(agenda, {*launcher, store, view, stop_on_signals()});

  fmt::print("{}", sweep::result_text(results, store, options.matrix.json));
  if (std::fflush(stdout) != 0) throw system_failure("cannot write the result");
  view.note(sweep::closing_text(results, options.db));
  return sweep::all_done(results) ? exit_done : exit_failed;
}

}  // namespace

void add_run(Command& root) {
  Command command = root.subcommand("run", "Start each server of a matrix, measure it, and print the report");
  auto& options = command.options<RunOptions>();
  options.matrix.add_to(command);
  command.text("--db", options.db, "FILE", "Where to store the results");
  command.choice("--launcher", options.make_launcher, {{"local", launch::local_launcher}},
                 "Where servers are started");
  command.flag("--resume", options.resume, "Run only the points that have no valid result in the store");
  command.flag("--dry-run", options.dry_run,
               "Check the matrix, its traces and tokenizers, and print what would run");
  options.matrix.add_overrides_to(command);
  command.action([&options] { return run_matrix(options); });
}

}  // namespace wattmark::cli
