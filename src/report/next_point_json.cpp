#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "planning/labels.hpp"
#include "planning/likeness.hpp"
#include "records/curve_key.hpp"
#include "report/json_path.hpp"
#include "report/plan_keys.hpp"
#include "report/point_rerun.hpp"
#include "report/sizing.hpp"

namespace wattmark::report {
namespace {

constexpr std::uint64_t requests_per_user = 10;
constexpr int open_loop_seconds = 120;

// What is known of how an imported point was measured, for a server of the user's.
json::object plan_like(const records::Point& point) {
  const auto lengths = [](std::optional<std::uint32_t> tokens) {
    return json::object{{"mean", or_null(tokens)}};
  };
  const bool closed = point.pressure.loop == "closed" && point.pressure.concurrency;
  json::object plan;
  plan["target"] = json::object{{"url", "URL"}, {"model", "MODEL"}};
  plan["workload"] =
      json::object{{"input", lengths(point.workload.isl)}, {"output", lengths(point.workload.osl)}};
  json::object& extent = plan["extent"].emplace_object();
  if (closed) extent["requests"] = requests_per_user * *point.pressure.concurrency;
  if (!closed) extent["duration_s"] = open_loop_seconds;
  plan["calibrate"] = true;
  return plan;
}

void scale_count(json::object& plan, std::string_view group, std::string_view key, double factor) {
  json::value* counts = plan.if_contains(group);
  const auto count = counts != nullptr ? number_member(*counts, key) : std::nullopt;
  if (count && factor > 1) counts->as_object()[key] = static_cast<std::uint64_t>(std::ceil(*count * factor));
}

// The commands of the point that it starts from, at the new load.
std::optional<Rerun> commands_for(const planning::NextPoint& next) {
  records::Point point = *next.from->setup->point;
  const bool imported = planning::is_imported(point);
  if (imported) {
    if (!records::has_fixed_lengths(point.workload) || !point.workload.isl || !point.workload.osl)
      return std::nullopt;
    point.plan = plan_like(point);
    point.imported_from.clear();
    point.summary.power.reset();
    point.deployment.settings.clear();
    point.tags.clear();
  }
  json::value& stored_pacing = point.plan["pacing"];
  json::object& pacing =
      stored_pacing.is_object() ? stored_pacing.as_object() : stored_pacing.emplace_object();
  const records::Pressure& pressure = next.pressure;
  if (pressure.concurrency) pacing["concurrency"] = *pressure.concurrency;
  if (pressure.requests_per_s) pacing["requests_per_s"] = *pressure.requests_per_s;
  if (pressure.speedup) pacing["speedup"] = *pressure.speedup;
  for (const char* key : {"requests", "conversations"})
    scale_count(point.plan, "extent", key, next.load_factor);
  scale_count(point.plan, "warm_up", "requests", next.load_factor);

  std::optional<Rerun> commands = rerun_of(point, {});
  if (!commands) return std::nullopt;
  // A server that has seen the old seed's prompts would find them in its cache.
  std::vector<std::string>& load = commands->load_argv;
  if (const auto seed = std::ranges::find(load, "--seed"); seed != load.end()) load.erase(seed, seed + 2);
  if (imported) commands->caveats.emplace_back("imported");
  std::vector<std::string>& run = commands->run_argv;
  if (pressure.loop == "schedule") run.clear();
  if (run.empty()) return commands;
  if (pressure.concurrency)
    run.insert(run.end(), {"--set", fmt::format("concurrency={}", *pressure.concurrency)});
  if (pressure.requests_per_s)
    run.insert(run.end(), {"--set", fmt::format("benchmark.request_rate={}", *pressure.requests_per_s)});
  return commands;
}

}  // namespace

json::object next_point_json(const planning::NextPoint& next, const records::Catalog& catalog) {
  const planning::Setup& from = *next.from->setup;
  json::object start = series_json(*from.series, catalog);
  add_point_keys(start, *from.point);
  const std::optional<Rerun> commands = commands_for(next);
  json::object out;
  out["kind"] = planning::word_for(next.kind);
  out["from"] = std::move(start);
  out["pressure"] = to_json(next.pressure);
  out["pressure_label"] = planning::label_of(next.pressure);
  out["guessed_gpus"] =
      next.guess && next.guess->housed ? json::value(next.guess->housed->gpus) : json::value();
  out["guessed_usd_per_hour"] = part_of(next.guess, &planning::Fleet::usd_per_hour);
  out["might_save_pct"] = or_null(next.might_save_pct);
  out["commands"] = commands ? json::value(to_json(*commands)) : json::value();
  return out;
}

}  // namespace wattmark::report
