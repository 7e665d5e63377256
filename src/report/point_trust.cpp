#include "report/point_trust.hpp"

#include <algorithm>
#include <map>

#include "planning/figures.hpp"
#include "planning/likeness.hpp"
#include "report/point_power.hpp"
#include "telemetry/benchmark_power.hpp"

namespace wattmark::report {
namespace {

std::string check_of_code(std::string_view code) {
  static const std::map<std::string_view, std::vector<std::string_view>> codes = {
      {"failures",
       {"failures", "throttled", "context_overflow", "no_requests", "no_completions", "unfinished",
        "mostly_unfinished", "warm_up_failures", "resent", "server_ended"}},
      {"load", {"load_not_reached", "held_back", "token_cap"}},
      {"client", {"client_bound", "client_lag", "merged_chunks", "proxy"}},
      {"lengths", {"estimated_tokens", "short_replies", "input_length", "output_length", "uncalibrated"}},
      {"cache", {"unplanned_cache_hits"}}};
  for (const auto& [check, own] : codes) {
    if (std::ranges::find(own, code) != own.end()) return std::string(check);
  }
  return code.starts_with("power") ? "power" : "other";
}

// Some sources give only the total.
std::optional<double> mean_length(const std::optional<Distribution>& lengths,
                                  std::optional<std::uint64_t> total, std::uint64_t completed) {
  if (lengths && lengths->mean) return lengths->mean;
  if (!total || completed == 0) return std::nullopt;
  return static_cast<double>(*total) / static_cast<double>(completed);
}

// Before any finding. The load's own judge has not seen an imported point, so its silence proves nothing.
std::map<std::string, std::string> states_by_evidence(const records::Point& point,
                                                      std::span<const GpuClock> clocks) {
  const records::Summary& summary = point.summary;
  const auto judged = [&](bool recorded) {
    return !recorded ? "unknown" : planning::is_imported(point) ? "reported" : "good";
  };
  const bool counts_failures = std::ranges::none_of(summary.unrecorded, [](const std::string& key) {
    return key == "requests" || key == "requests.failed";
  });
  const records::CacheHitRates& rates = summary.cache_hit_rates;
  const bool server_hits =
      rates.gpu || rates.cpu || rates.external || summary.server_metrics.contains("prefix_cache_hit_ratio");
  const std::string power = power_verdict(point);
  const bool throttled = std::ranges::any_of(clocks, &GpuClock::throttled);
  return {
      {"failures", !counts_failures              ? "unknown"
                   : summary.requests.failed > 0 ? "caution"
                                                 : "good"},
      {"load",
       judged(summary.time_weighted.contains("effective_concurrency") || summary.sent_requests_per_s)},
      {"client", judged(summary.client.send_lag_ms.has_value())},
      {"lengths", judged(mean_length(summary.output_length, summary.output_tokens, summary.requests.completed)
                             .has_value())},
      {"cache",
       summary.cached_tokens || !server_hits ? judged(summary.cached_tokens.has_value()) : "reported"},
      {"throttling", clocks.empty() ? "unknown"
                     : throttled    ? "caution"
                                    : "good"},
      {"power", power.empty()      ? "unknown"
                : power == "valid" ? "good"
                                   : "caution"},
      {"other", "good"}};
}

}  // namespace

json::object trust_json(const records::Point& point, std::span<const GpuClock> clocks) {
  json::object checks;
  for (const auto& [check, state] : states_by_evidence(point, clocks)) {
    json::object& entry = checks[check].emplace_object();
    entry["state"] = state;
    entry["findings"].emplace_array();
  }
  const auto add = [&](const std::string& check, std::string_view code, std::string_view text,
                       bool invalidates) {
    json::object& entry = checks.at(check).as_object();
    if (entry.at("state") != "bad") entry["state"] = invalidates ? "bad" : "caution";
    entry.at("findings")
        .as_array()
        .emplace_back(json::object{{"code", code}, {"text", text}, {"invalidates", invalidates}});
  };
  const records::Summary& summary = point.summary;
  for (const auto* entries : {&summary.verdict.reasons, &summary.verdict.warnings}) {
    for (const std::string_view entry : *entries) {
      const std::size_t colon = entry.find(": ");
      const std::string_view code = entry.substr(0, colon);
      add(check_of_code(code), code, colon == std::string_view::npos ? entry : entry.substr(colon + 2),
          entries == &summary.verdict.reasons);
    }
  }
  if (summary.power) {
    for (const std::string& code : summary.power->power_invalid_reasons)
      add("power", code, telemetry::explain_reason(code), false);
  }

  json::object out;
  out["checks"] = std::move(checks);
  const std::uint64_t completed = summary.requests.completed;
  out["mean_input_tokens"] = or_null(mean_length(summary.input_length, summary.input_tokens, completed));
  out["mean_output_tokens"] = or_null(mean_length(summary.output_length, summary.output_tokens, completed));
  out["cached_share"] = or_null(planning::cached_share(summary));
  json::array& gpus = out["clocks"].emplace_array();
  for (const GpuClock& clock : clocks) gpus.emplace_back(to_json(clock));
  return out;
}

}  // namespace wattmark::report
