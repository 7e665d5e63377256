#include <algorithm>

#include "base/text.hpp"
#include "report/formats.hpp"
#include "report/table.hpp"

// The report for spreadsheets: the JSON's points, flattened and unrounded.
namespace wattmark::report {
namespace {

// Paths into a point's JSON. A column's name is its path with "_" for ".". New columns go at the end.
std::vector<std::string> csv_paths() {
  std::vector<std::string> paths;
  const auto add = [&](std::string_view words) {
    for (const std::string_view word : split(words, ' ')) paths.emplace_back(word);
  };
  add("point_id started_at case model hardware engine precision gpus simulated settings curve_label group_id "
      "curve_id workload.kind workload.source workload.isl workload.osl workload.settings pressure.loop "
      "concurrency "
      "pressure.requests_per_s pressure.speedup seed verdict.valid on_frontier on_curve_frontier "
      "superseded_by "
      "requests.sent requests.completed requests.failed requests.unfinished duration_s input_tokens "
      "output_tokens "
      "cached_tokens token_source interactivity_tokens_per_s interactivity_basis requests_per_s "
      "goodput_requests_per_s input_tokens_per_s output_tokens_per_s total_tokens_per_s "
      "input_tokens_per_s_per_gpu "
      "output_tokens_per_s_per_gpu total_tokens_per_s_per_gpu steady_state.output_tokens_per_s");
  for (const std::string_view latency :
       split("ttft_ms tpot_ms itl_ms e2e_ms ttft_from_due_ms e2e_from_due_ms", ' ')) {
    for (const char* statistic : {".count", ".mean", ".p50", ".p90", ".p99"}) {
      paths.push_back(std::string(latency) + statistic);
    }
  }
  add("verdict.reasons verdict.warnings absent");
  add("imported_from run.id run.attempt run.date run.url run.unofficial tags speculation offload image "
      "topology.disaggregated prefill_gpus decode_gpus layout_label");
  add("power_verdict power.power_invalid_reasons power.avg_power_w power.avg_total_gpu_power_w "
      "power.joules_per_input_token power.joules_per_output_token power.joules_per_total_token");
  add("cache_hit_rates.gpu cache_hit_rates.cpu cache_hit_rates.external cache_hit_rates.theoretical");
  add("repeats.count");
  for (const std::string_view figure :
       split("interactivity_tokens_per_s output_tokens_per_s total_tokens_per_s total_tokens_per_s_per_gpu "
             "ttft_ms.p50 ttft_ms.p99 tpot_ms.p50 tpot_ms.p99 e2e_ms.p50 power.joules_per_output_token",
             ' ')) {
    for (const char* part : {"repeats.mean.", "repeats.low.", "repeats.high."})
      paths.push_back(part + std::string(figure));
  }
  return paths;
}

}  // namespace

std::string csv_report(const Report& report) {
  const std::vector<std::string> paths = csv_paths();
  std::string text = joined(paths, ",") + '\n';
  std::ranges::replace(text, '.', '_');
  const json::object document = to_json(report);
  for (const json::value& point : document.at("points").as_array()) {
    for (const std::string& path : paths) text += csv_cell(point, path) + ',';
    text.back() = '\n';
  }
  return text;
}

}  // namespace wattmark::report
