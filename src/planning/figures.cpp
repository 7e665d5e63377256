#include "planning/figures.hpp"

#include <algorithm>
#include <cmath>

#include "planning/curves.hpp"
#include "planning/likeness.hpp"
#include "records/curve_key.hpp"

namespace wattmark::planning {
namespace {

std::optional<double> share_of_first(std::optional<double> first, std::optional<double> second) {
  if (!(first >= 0.0 && second >= 0.0 && *first + *second > 0)) return std::nullopt;
  return *first / (*first + *second);
}

std::optional<double> other_metric(const records::Summary& summary, const std::string& key) {
  const auto found = summary.other_metrics.find(key);
  return found == summary.other_metrics.end() ? std::nullopt : std::optional(found->second);
}

std::optional<double> input_share_of(const records::Point& point) {
  const records::Summary& summary = point.summary;
  const auto input = summary.input_tokens_per_s, output = summary.output_tokens_per_s,
             total = summary.total_tokens_per_s;
  const auto mean = [](const std::optional<Distribution>& of) { return of ? of->mean : std::nullopt; };
  std::optional<double> share;
  if (input && output && total && std::abs(*input + *output - *total) <= 0.01 * *total)
    share = share_of_first(input, output);
  if (!share) share = share_of_first(point.workload.isl, point.workload.osl);
  if (!share) share = share_of_first(summary.input_tokens, summary.output_tokens);
  for (const auto& [prompt, generated] :
       {std::pair("server_metrics.tokens.prompt_total", "server_metrics.tokens.generation_total"),
        std::pair("total_prompt_tokens", "total_generation_tokens")}) {
    if (!share) share = share_of_first(other_metric(summary, prompt), other_metric(summary, generated));
  }
  return share ? share : share_of_first(mean(summary.input_length), mean(summary.output_length));
}

std::optional<double> interactivity_of(const records::Point& point, Tail tail) {
  const records::Summary& summary = point.summary;
  if (tail == Tail::p90 || !is_agentic(point.workload)) return summary.interactivity_tokens_per_s;
  return other_metric(summary, "p75_intvty");  // Only importers keep it.
}

// Of the workers that take prompts in. Decode's counters would count the same tokens again.
std::optional<double> workers_hit_rate(const records::Point& point) {
  const json::value* record = point.plan.if_contains("case");
  const json::value* roles = record != nullptr ? member(*record, "roles") : nullptr;
  if (roles == nullptr || !roles->is_array()) return std::nullopt;
  const auto& figures = point.summary.server_metrics;
  double hits = 0, queries = 0;
  for (const json::value& role : roles->get_array()) {
    const auto kind = string_member(role, "role");
    if (kind == "router" || kind == "decode") continue;
    const std::string id(string_member(role, "id").value_or(""));
    const auto hit = figures.find(id + " prefix_cache_hit_tokens");
    const auto queried = figures.find(id + " prefix_cache_query_tokens");
    if (hit == figures.end() || queried == figures.end()) return std::nullopt;
    hits += hit->second;
    queries += queried->second;
  }
  return queries > 0 ? std::optional(hits / queries) : std::nullopt;
}

// Of the completed requests' input, by the server's usage counts; failing that, by its own counters.
std::optional<double> reported_hit_rate(const records::Point& point) {
  const records::Summary& summary = point.summary;
  // A decode worker's usage may count as cached all that prefill handed over.
  if (records::is_disaggregated(point.deployment)) {
    if (const auto rate = workers_hit_rate(point)) return rate;
  }
  if (const auto share = cached_share(summary)) return share;
  const auto ratio = summary.server_metrics.find("prefix_cache_hit_ratio");
  return ratio == summary.server_metrics.end() ? workers_hit_rate(point) : ratio->second;
}

}  // namespace

std::optional<double> cached_share(const records::Summary& summary) {
  const auto& lengths = summary.input_length;
  if (summary.cached_tokens && lengths && lengths->count == summary.requests.completed &&
      lengths->count > 0U && lengths->mean > 0)
    return static_cast<double>(*summary.cached_tokens) /
           (*lengths->mean * static_cast<double>(*lengths->count));
  return std::nullopt;
}

std::optional<double> Figures::rate(Tokens tokens) const {
  return tokens == Tokens::total ? total : tokens == Tokens::input ? input : output;
}

Figures figures_of(const records::Point& point, Tail tail) {
  const records::Summary& summary = point.summary;
  const auto scaled = [&](std::optional<double> rate) {
    return gpus_known(point.deployment) ? per_gpu(rate, point.deployment) : rate;
  };
  const auto theoretical = summary.cache_hit_rates.theoretical;
  return {
      .interactivity = interactivity_of(point, tail),
      .total = frontier_throughput(point),
      .input = scaled(summary.input_tokens_per_s),
      .output = scaled(summary.output_tokens_per_s),
      .input_share = input_share_of(point),
      .hit_rate = hit_rate_of(point),
      .theoretical_hit_rate = theoretical ? std::optional(std::clamp(*theoretical, 0.0, 1.0)) : std::nullopt,
      .concurrency = point.pressure.concurrency};
}

std::optional<double> latency_s(const records::Point& point, const std::optional<Distribution>& ms,
                                Tail tail) {
  if (!ms) return std::nullopt;
  const auto figure = !is_agentic(point.workload) ? ms->p50 : tail == Tail::p90 ? ms->p90 : ms->p75;
  return figure ? std::optional(*figure / 1000) : std::nullopt;
}

records::CacheHitRates hit_rates_of(const records::Point& point) {
  records::CacheHitRates rates = point.summary.cache_hit_rates;
  if (!rates.gpu && !rates.cpu && !rates.external) rates.gpu = reported_hit_rate(point);
  return rates;
}

std::optional<double> hit_rate_of(const records::Point& point) {
  const auto [gpu, cpu, external, theoretical] = hit_rates_of(point);
  if (!gpu && !cpu && !external) return std::nullopt;
  return std::clamp(gpu.value_or(0) + external.value_or(cpu.value_or(0)), 0.0, 1.0);
}

}  // namespace wattmark::planning
