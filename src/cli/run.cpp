#include <fmt/core.h>

#include <algorithm>
#include "base/text_file.hpp"
#include "base/yaml.hpp"
#include "cli/commands.hpp"
#include "cli/label_flags.hpp"
#include "cli/matrix_options.hpp"
#include "store/location.hpp"
#include "sweep/new_run.hpp"
#include "sweep/offline.hpp"
#include "sweep/outcome.hpp"
#include "sweep/progress_board.hpp"
#include "sweep/score_keeping.hpp"
#include "sweep/slurm_run.hpp"
#include "sweep/submission.hpp"

namespace wattmark::cli {
namespace {

struct RunOptions {
  MatrixOptions matrix;
  std::string db = store::default_location;
  bool on_slurm = false, resume = false, dry_run = false, offline = false;
  std::optional<std::uint32_t> max_nodes;
  double slurm_timeout_s = 60;
  std::map<std::string, std::string> tags;
};

// A matrix that has passed every check that needs no server.
class MatrixRun {
 public:
  explicit MatrixRun(const RunOptions& options)
      : options_(options),
        source_{.path = options.matrix.file,
                .text = read_text_file(options.matrix.file, yaml::max_file_bytes),
                .selection = options.matrix.selection,
                .overrides = options.matrix.overrides,
                .offline = options.offline,
                .on_slurm = options.on_slurm},
        cases_(source_.resolve(host_)) {
    if (options.on_slurm) {
      node_budget_ = sweep::node_budget(cases_, options.max_nodes);
      if (!options.dry_run) launch::require_slurm(host_);
    } else {
      if (options.max_nodes)
        throw InputError("--max-nodes is for Slurm", "add --launcher slurm, or leave it out");
      for (const matrix::Case& resolved : cases_) local_->check(resolved);
    }
    if (options.offline) {
      sweep::go_offline();
      sweep::check_present(cases_, options.on_slurm);
    }
    agenda_ = sweep::make_agenda(cases_);
    for (sweep::PlannedCase& planned : agenda_)
      sweep::plan_accuracy(planned, options.dry_run ? sweep::Downloads::put_off : sweep::Downloads::allowed);
  }

  int list() {
    if (options_.resume && store::store_exists(options_.db))
      keep_finished(store::Store(options_.db, store::Access::read_only));
    fmt::print("{}", options_.on_slurm
                         ? sweep::slurm_dry_run(agenda_, host_, options_.offline, options_.matrix.json)
                         : matrix::listing(sweep::cases_left(agenda_), options_.matrix.json));
    return exit_done;
  }

  int run() {
    store::Store store(options_.db, store::Access::write);
    if (options_.resume) keep_finished(store);
    const auto results = options_.on_slurm ? run_on_slurm(store) : run_here(store);
    view_.clear();

    fmt::print("{}", sweep::result_text(results, store, options_.matrix.json));
    if (std::fflush(stdout) != 0) throw system_failure("cannot write the result");
    view_.note(sweep::closing_text(results, store::display_location(options_.db)));
    if (const std::string path = host_.variable("GITHUB_STEP_SUMMARY"); !path.empty())
      sweep::append_job_summary(results, store, path);
    return sweep::all_done(results) ? exit_done : exit_failed;
  }

 private:
  void keep_finished(const store::Store& store) {
    sweep::keep_finished(agenda_, store.points());
    sweep::keep_finished_scores(agenda_, store::evaluations(store));
  }

  sweep::ProgressBoard::Header board_header() const {
    return {options_.db, options_.matrix.file, marks_.run, options_.on_slurm};
  }

  std::vector<sweep::CaseResult> run_here(store::Store& store) {
    std::ranges::for_each(agenda_, sweep::check_accuracy_needs);
    sweep::ProgressBoard board(board_header(), agenda_);
    sweep::Tracker tracker(agenda_, view_, view_);
    const sweep::Keeper keep = [&](const sweep::Measure& measure) { return sweep::keep_in(store, measure); };
    const sweep::ScoreKeeper keep_score = [&](const eval::Result& taken) {
      return sweep::keep_score(store, taken);
    };
    return sweep::run(
        agenda_, {*local_, keep, tracker, stop_on_signals(), marks_, keep_score, options_.resume}, board);
  }

  std::vector<sweep::CaseResult> run_on_slurm(store::Store& store) {
    launch::drop_stray_slurm_variables(host_);
    const Duration timeout = from_seconds(options_.slurm_timeout_s);
    const launch::Slurm slurm([timeout](const auto& argv) { return launch::ask(argv, timeout); });
    sweep::ProgressBoard board(board_header(), agenda_);
    return sweep::run_on_slurm(agenda_, {slurm, source_, host_, store, options_.db, view_, stop_on_signals(),
                                         node_budget_, options_.resume, 2 * timeout, marks_, board});
  }

  const RunOptions& options_;
  const matrix::Host host_ = matrix::this_host();
  const load::Marks marks_{sweep::new_run(host_), options_.tags};
  const std::unique_ptr<launch::Launcher> local_ = launch::local_launcher();
  const sweep::MatrixSource source_;
  const std::vector<matrix::Case> cases_;
  std::uint32_t node_budget_ = 1;
  sweep::Agenda agenda_;
  report::LiveView view_;
};

}  // namespace

void add_run(Command& root) {
  Command command = root.subcommand("run", "Start each server of a matrix, measure it, and print the report");
  auto& options = command.options<RunOptions>();
  options.matrix.add_to(command);
  command.text("--db", options.db, "FILE|URL", "Where to store the results");
  command.choice("--launcher", options.on_slurm, {{"local", false}, {"slurm", true}},
                 "Where servers are started");
  command.flag("--resume", options.resume,
               "Run only the points and scores that have no valid result in the store, and adopt jobs that "
               "are still alive");
  command.flag("--dry-run", options.dry_run,
               "Check the matrix, its traces, tokenizers and accuracy data, and print what would run");
  command.flag("--offline", options.offline,
               "Download nothing, and first check that all that is needed is here");
  add_tag_flag(command, options.tags);
  command.section("Slurm");
  command.number("--max-nodes", options.max_nodes, {1, 1e6},
                 "Nodes that the jobs may hold or wait for at once (default: those of the largest case)");
  command.number("--slurm-timeout", options.slurm_timeout_s, {0.1, 1e5},
                 "Seconds that a Slurm command may take");
  options.matrix.add_overrides_to(command);
  command.action([&options] {
    MatrixRun matrix_run(options);
    return options.dry_run ? matrix_run.list() : matrix_run.run();
  });
}

}  // namespace wattmark::cli
