#include <fmt/core.h>

#include "base/text_file.hpp"
#include "cli/commands.hpp"
#include "cli/label_flags.hpp"
#include "cli/load_flags.hpp"
#include "cli/load_runner.hpp"
#include "cli/meter_flags.hpp"
#include "load/repeats.hpp"
#include "report/peers/aiperf.hpp"
#include "report/peers/vllm_bench.hpp"
#include "report/point_view.hpp"
#include "report/repeats.hpp"
#include "report/within_run.hpp"
#include "store/store.hpp"

namespace wattmark::cli {
namespace {

struct LoadOptions {
  LoadFlags flags;
  MeterFlags power;
  std::map<std::string, std::string> tags;
  std::string db = store::default_location, artifact_dir, vllm_result;
  std::uint32_t repeats = 1;
  bool json = false;
};

report::WithinRun precision_of(const store::StoredPoint& point, const std::string& db) {
  // More would take long to read back. `report --details` does that.
  constexpr std::uint64_t most_requests = 20'000;
  if (point.summary.requests.sent > most_requests) return {};
  return report::within_run(store::Store(db, store::Access::read_only), point);
}

void print_point(const store::StoredPoint& point, const report::WithinRun& precision, bool as_json) {
  if (as_json) {
    json::object document = report::point_json(point);
    document["within_run"] = report::within_run_json(precision);
    fmt::print("{}", pretty_json(document));
    for (const auto& reason : point.summary.verdict.reasons) fmt::print(stderr, "invalid: {}\n", reason);
  } else {
    const std::string tables = point.workload.kind == "weka" ? report::aiperf_tables(point) : "";
    fmt::print("{}{}{}{}", report::point_text(point), report::within_run_text(precision),
               tables.empty() ? "" : "\n", tables);
  }
  std::fflush(stdout);
}

report::BenchHeading bench_heading_of(const load::Plan& plan, const records::Point& point) {
  const bool even = plan.pacing.arrivals == load::Arrivals::constant;
  return {.backend = plan.workload.endpoint == workload::Endpoint::chat ? "openai-chat" : "openai",
          .model = point.deployment.model,
          .prompts = point.summary.requests.sent,
          .max_concurrency = point.pressure.concurrency,
          .burstiness = even ? std::nullopt : std::optional(plan.pacing.gamma_shape)};
}

// The JSON is that of the last repeat, with all of them under `points`.
int run_repeats(const LoadOptions& options, const load::Plan& plan) {
  if (!options.artifact_dir.empty() || !options.vllm_result.empty())
    throw InputError("a peer's result file holds one run",
                     "leave out --repeats, or --artifact-dir and --vllm-result");
  const records::Deployment deployment = options.flags.deployment();
  const auto meter = options.power.meter(plan.target.url, deployment);
  const std::vector<store::StoredPoint> points = repeat_and_store(
      plan, {.deployment = deployment, .marks = {.tags = options.tags}, .power = meter.get()}, options.db,
      options.repeats);
  report::Repeats repeats;
  for (const store::StoredPoint& point : points) repeats.push_back(&point);
  if (options.json) {
    json::object document = report::point_json(points.back());
    json::array& all = document["points"].emplace_array();
    for (const store::StoredPoint& point : points) all.push_back(report::point_json(point));
    document["within_run"] = report::within_run_json(precision_of(points.back(), options.db));
    document["repeats"] = report::repeats_json(repeats);
    fmt::print("{}", pretty_json(document));
  } else {
    fmt::print("{}\n{}", report::point_text(points.back()), report::repeats_text(repeats));
  }
  std::fflush(stdout);
  bool valid = points.size() == options.repeats;
  for (std::size_t at = 0; at < points.size(); ++at) {
    valid = valid && points[at].summary.verdict.valid;
    for (const auto& reason : points[at].summary.verdict.reasons)
      fmt::print(stderr, "invalid: {} (repeat {})\n", reason, at + 1);
  }
  return valid ? exit_done : exit_failed;
}

int run_load(const LoadOptions& options) {
  const load::Plan plan = options.flags.plan();
  if (options.repeats > 1) return run_repeats(options, plan);
  if (!options.artifact_dir.empty()) require_writable_folder(options.artifact_dir);
  if (!options.vllm_result.empty()) require_writable_file(options.vllm_result);
  const auto aiperf_files =
      options.artifact_dir.empty() ? nullptr : report::aiperf_export(options.artifact_dir);
  report::BenchResult vllm_result(
      {.metrics = {"ttft", "tpot", "itl", "e2el"}, .percentiles = {90, 99, 99.9}, .goodput = plan.goodput});
  std::vector<records::Sink*> exports;
  if (aiperf_files) exports.push_back(aiperf_files.get());
  if (!options.vllm_result.empty()) exports.push_back(&vllm_result);

  const records::Deployment deployment = options.flags.deployment();
  const auto meter = options.power.meter(plan.target.url, deployment);
  const auto point =
      run_and_store(plan, {.deployment = deployment, .marks = {.tags = options.tags}, .power = meter.get()},
                    options.db, exports);
  print_point(point, precision_of(point, options.db), options.json);
  if (!options.vllm_result.empty())
    write_file(options.vllm_result, compact_json(vllm_result.document(plan, bench_heading_of(plan, point))));
  return point.summary.verdict.valid ? exit_done : exit_failed;
}

}  // namespace

void add_load(Command& root) {
  Command command =
      root.subcommand("load", "Drive load against a running server, and store what it delivers");
  auto& options = command.options<LoadOptions>();
  options.flags.declare(command);
  command.section("Repeats");
  command.number("--repeats", options.repeats, {1, load::max_repeats},
                 "Runs to make, each with fresh prompts");
  options.power.declare(command);
  command.section("Output");
  command.text("--db", options.db, "FILE|URL", "The store");
  add_tag_flag(command, options.tags);
  command.flag("--json", options.json, "Print the result as JSON");
  command.text("--artifact-dir", options.artifact_dir, "DIR", "Also write AIPerf's three export files here");
  command.text("--vllm-result", options.vllm_result, "FILE", "Also write the JSON of 'vllm bench serve'");
  command.action([&options] { return run_load(options); });
}

}  // namespace wattmark::cli
