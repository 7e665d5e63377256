#include "sweep/search/search.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/label_flags.hpp"
#include "cli/load_flags.hpp"
#include "cli/load_runner.hpp"
#include "cli/meter_flags.hpp"
#include "matrix/shell.hpp"
#include "report/point_rerun.hpp"
#include "report/point_view.hpp"
#include "report/table.hpp"
#include "sweep/search/answer.hpp"
#include "sweep/search/prober.hpp"

namespace wattmark::cli {
namespace {

namespace search = sweep::search;

struct SearchOptions {
  LoadFlags flags;
  MeterFlags power;
  matrix::SearchAsk ask;
  std::optional<std::uint32_t> max_concurrency;
  std::optional<double> max_rate;
  std::map<std::string, std::string> tags;
  std::string db = store::default_location;
  bool json = false;
};

// The load flags say where the search starts, and a rate among them makes it one over the rate.
matrix::SearchAsk ask_of(const SearchOptions& options, const load::Pacing& pacing) {
  matrix::SearchAsk ask = options.ask;
  if (ask.slo.empty() && !ask.frontier)
    throw InputError("there is nothing to search for",
                     "give a limit, such as --slo 'ttft_ms.p99<500', or --frontier");
  ask.over = pacing.requests_per_s ? matrix::SearchAxis::request_rate : matrix::SearchAxis::concurrency;
  if (ask.is_open() && options.max_concurrency) {
    throw InputError("--max-concurrency bounds a search over concurrency, and this one is over the rate",
                     "give --max-request-rate, or --concurrency for a cap beside the rate");
  }
  ask.start = ask.is_open() ? pacing.requests_per_s : std::optional<double>(pacing.concurrency);
  ask.max = ask.is_open() ? options.max_rate : std::optional<double>(options.max_concurrency);
  return ask;
}

// Without its seed, so that the prompts are fresh.
std::string command_to_confirm(const store::StoredPoint& point) {
  const auto rerun = report::rerun_of(point, {});
  if (!rerun) return "";
  std::vector<std::string> argv = rerun->load_argv;
  if (const auto seed = std::ranges::find(argv, "--seed"); seed != argv.end()) argv.erase(seed, seed + 2);
  return matrix::shell_command(argv);
}

class SearchRun {
 public:
  SearchRun(const SearchOptions& options, load::Plan plan)
      : options_(options),
        plan_(std::move(plan)),
        deployment_(options.flags.deployment()),
        meter_(options.power.meter(plan_.target.url, deployment_)),
        goal_(search::make_goal(ask_of(options, plan_.pacing), plan_, meter_ != nullptr,
                                deployment_.gpus.has_value())),
        sitting_(options.db,
                 {.deployment = deployment_, .marks = {.tags = options.tags}, .power = meter_.get()}) {}

  int run() {
    search::Outcome outcome;
    try {
      const auto prober = [this](const search::Step& step, std::uint32_t number) {
        return probe(step, number);
      };
      outcome = search::run(goal_, probes_, prober, stop_on_signals());
    } catch (const Failure& failure) {
      // Before a first point, it is the server that cannot be asked for its model.
      if (!probes_.empty() || !plan_.target.model.empty()) throw;
      outcome = {.status = stop_on_signals() ? search::Status::interrupted : search::Status::server_failed,
                 .cause = failure.problem()};
    }
    sitting_.view().clear();
    print(outcome);
    if (outcome.best || outcome.status == search::Status::traced) return exit_done;
    throw Failure(report::terminal_text(search::headline(goal_, probes_, outcome)),
                  search::remedy_for(probes_, outcome));
  }

 private:
  search::Probe probe(const search::Step& step, std::uint32_t number) {
    search::Probe taken = search::take_probe(probes_, step, [&] {
      search::ProbeSink sink(sitting_.store(), goal_, step, number);
      store::StoredPoint point = sitting_.run(
          search::plan_of_probe(plan_, goal_, probes_, step, number, number == 1), sink,
          fmt::format("probe {}: {}, {}", number, goal_.label_of(step.load), name_of(step.role)));
      plan_.target.model = point.deployment.model;
      simulated_ = simulated_ || point.deployment.simulated;
      return point;
    });
    sitting_.view().note(search::progress_line(goal_, taken));
    return taken;
  }

  void print(const search::Outcome& outcome) {
    const search::Probe* best = search::best_probe(probes_, outcome);
    const auto point = best != nullptr ? sitting_.store().point(best->point_id.value()) : std::nullopt;
    if (options_.json) {
      json::object answer = search::answer_json(goal_, probes_, outcome);
      answer["simulated"] = simulated_;
      if (point) answer["best"].as_object()["point"] = report::point_json(*point);
      fmt::print("{}", pretty_json(answer));
    } else {
      fmt::print("{}: {}\n", simulated_ ? "Simulated" : "Result",
                 report::terminal_text(search::headline(goal_, probes_, outcome)));
      if (!probes_.empty()) fmt::print("\n{}", search::probe_tables(goal_, probes_, outcome));
      if (point) {
        fmt::print("\n{}\nTo confirm it:\n  {}\n", report::point_text(*point),
                   report::terminal_text(command_to_confirm(*point)));
      }
    }
    std::fflush(stdout);
  }

  const SearchOptions& options_;
  load::Plan plan_;
  const records::Deployment deployment_;
  const std::unique_ptr<collectors::PointMeter> meter_;
  const search::Goal goal_;
  Sitting sitting_;
  std::vector<search::Probe> probes_;
  bool simulated_ = false;
};

}  // namespace

void add_search(Command& root) {
  Command command =
      root.subcommand("search", "Find the highest load that a running server holds within limits");
  auto& options = command.options<SearchOptions>();
  matrix::SearchAsk& ask = options.ask;
  command.section("Search (--concurrency or --request-rate says where it starts)");
  command.option("--slo", "LIMIT",
                 "Such as 'ttft_ms.p99<500', 'error_share<1%' or 'watts<5000'; repeat for more",
                 [&ask](const std::string& text) {
                   report::parse_slos(text);
                   ask.slo.push_back({text});
                 });
  command.choice(
      "--over", ask.over,
      {{"concurrency", matrix::SearchAxis::concurrency}, {"request-rate", matrix::SearchAxis::request_rate}},
      "The load to vary (default concurrency, unless a rate is given)");
  command.number("--max-concurrency", options.max_concurrency, {1, load::max_concurrency},
                 "Go no higher (default: no bound)");
  command.number("--max-request-rate", options.max_rate, {1e-6, 1e7}, "The same for the rate");
  command.number("--precision-share", ask.precision, {matrix::least_precision, matrix::most_precision},
                 "How far the answer may be from the true limit");
  command.number("--max-probes", ask.max_probes, {2, matrix::most_probes},
                 "Then give the best answer so far");
  command.flag("--frontier", ask.frontier, "Also trace the curve, up to the limit or else to saturation");
  command.number("--frontier-points", ask.frontier_points, {2, matrix::most_probes},
                 "The most points that adds");
  options.flags.declare(command, "Length of each trial (default: what the limits need)");
  options.power.declare(command);
  command.section("Output");
  command.text("--db", options.db, "FILE|URL", "The store");
  add_tag_flag(command, options.tags);
  command.flag("--json", options.json, "Print the result as JSON");
  command.action([&options] {
    if (options.ask.is_open() || options.max_rate) options.flags.default_rate(1);
    return SearchRun(options, options.flags.plan()).run();
  });
}

}  // namespace wattmark::cli
