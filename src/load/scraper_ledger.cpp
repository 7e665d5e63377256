#include "load/scraper_ledger.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/text.hpp"

namespace wattmark::load {
namespace {

// Our name for a quantity, and the engines' names. Of several on one page the first counts.
struct EngineNames {
  std::string_view figure;
  std::array<std::string_view, 5> names;

  bool has(std::string_view name) const { return std::ranges::find(names, name) != names.end(); }
};

constexpr std::array<EngineNames, 4> engine_gauges{{
    {"running_requests",
     {"vllm:num_requests_running", "sglang:num_running_reqs", "atom:requests_running",
      "llamacpp:requests_processing"}},
    {"waiting_requests",
     {"vllm:num_requests_waiting", "sglang:num_queue_reqs", "atom:requests_waiting",
      "llamacpp:requests_deferred"}},
    {"kv_cache_usage_ratio",
     {"vllm:kv_cache_usage_perc", "vllm:gpu_cache_usage_perc", "sglang:token_usage",
      "atom:kv_cache_usage_ratio"}},
    {"reported_prefix_cache_hit_ratio", {"sglang:cache_hit_rate", "atom:prefix_cache_hit_ratio"}},
}};

constexpr std::string_view llama_cached_tokens = "llamacpp:prompt_tokens_cached_total";

// SGLang's num_retracted_reqs is a gauge of its last interval, so it cannot count preemptions.
constexpr std::array<EngineNames, 9> engine_counters{{
    {"prompt_tokens",
     {"vllm:prompt_tokens_total", "sglang:prompt_tokens_total", "atom:prompt_tokens_total",
      "llamacpp:prompt_tokens_total"}},
    {"generated_tokens",
     {"vllm:generation_tokens_total", "sglang:generation_tokens_total", "atom:generation_tokens_total",
      "llamacpp:tokens_predicted_total"}},
    {"finished_requests",
     {"vllm:request_success_total", "sglang:num_requests_total", "atom:requests_finished_total"}},
    {"preempted_requests",
     {"vllm:num_preemptions_total", "sglang:num_retracted_requests_total", "atom:preemptions_total"}},
    {"prefix_cache_hit_tokens",
     {"vllm:prefix_cache_hits_total", "sglang:cached_tokens_total", "atom:prefix_cache_cached_tokens_total",
      llama_cached_tokens}},
    {"prefix_cache_query_tokens",
     {"vllm:prefix_cache_queries_total", "sglang:prompt_tokens_total",
      "atom:prefix_cache_full_tokens_total"}},
    {"speculative_draft_tokens",
     {"vllm:spec_decode_num_draft_tokens_total", "atom:mtp_draft_tokens_total",
      "llamacpp:spec_decode_num_draft_tokens_total"}},
    {"speculative_accepted_tokens",
     {"vllm:spec_decode_num_accepted_tokens_total", "atom:mtp_accepted_tokens_total",
      "llamacpp:spec_decode_num_accepted_tokens_total"}},
    {"speculative_steps",
     {"vllm:spec_decode_num_drafts_total", "atom:mtp_decode_steps_total",
      "llamacpp:spec_decode_num_drafts_total"}},
}};

constexpr std::array<EngineNames, 4> engine_histograms{{
    {"ttft", {"vllm:time_to_first_token_seconds", "sglang:time_to_first_token_seconds"}},
    {"itl",
     {"vllm:inter_token_latency_seconds", "vllm:time_per_output_token_seconds",
      "sglang:inter_token_latency_seconds"}},
    {"e2e", {"vllm:e2e_request_latency_seconds", "sglang:e2e_request_latency_seconds"}},
    {"queue", {"vllm:request_queue_time_seconds", "sglang:queue_time_seconds"}},
}};

bool is_engine_counter(std::string_view name) {
  for (const std::string_view suffix : {"_bucket", "_sum", "_count"}) {
    if (!name.ends_with(suffix)) continue;
    name.remove_suffix(suffix.size());
    return !name.empty() &&
           std::ranges::any_of(engine_histograms, [&](const auto& known) { return known.has(name); });
  }
  return std::ranges::any_of(engine_counters, [&](const auto& known) { return known.has(name); });
}

// Leaves out buckets, constants, and what the server's runtime says of itself.
bool is_worth_a_series(std::string_view name) {
  const auto opens = [&](std::string_view prefix) { return name.starts_with(prefix); };
  const auto closes = [&](std::string_view suffix) { return name.ends_with(suffix); };
  return std::ranges::none_of(std::array{"python_", "process_", "go_", "http_"}, opens) &&
         std::ranges::none_of(std::array{"_bucket", "_created", "_info"}, closes);
}

// SGLang repeats a replica's gauges and counters for each of its ranks.
std::string without_ranks(std::string labels) {
  for (const auto* rank : {"tp_rank", "pp_rank", "moe_ep_rank"})
    labels = prometheus::without_label(labels, rank);
  return labels;
}

// One reading for each replica. SGLang also splits gauges by priority, beside the whole.
std::vector<double> replica_readings(const prometheus::Page& page, std::string_view name) {
  std::vector<double> readings;
  std::set<std::string> replicas;
  for (const prometheus::Sample& sample : page.samples) {
    if (sample.name != name || !prometheus::label_value(sample.labels, "priority").value_or("").empty())
      continue;
    if (replicas.insert(without_ranks(std::string(sample.labels))).second) readings.push_back(sample.value);
  }
  return readings;
}

// A sum that overflowed is no figure, and the store would read it back as 0.
std::map<std::string, double> finite_figures(std::map<std::string, double> figures) {
  std::erase_if(figures, [](const auto& figure) { return !std::isfinite(figure.second); });
  return figures;
}

}  // namespace

void MetricsLedger::add(Duration at, const prometheus::Page& page, bool under_load) {
  for (const prometheus::Sample& sample : page.samples) {
    if (is_engine_counter(sample.name)) count(sample);
    if (pages_ % stride_ == 0 && is_worth_a_series(sample.name)) keep(at, sample);
  }
  if (under_load) read_gauges(page);
  ++pages_;
  if (samples_ > max_samples_) thin_series();
}

// Engines create a counter when it first moves, so one that is new after the baseline started from zero.
void MetricsLedger::count(const prometheus::Sample& sample) {
  Key key{sample.name, sample.labels};
  if (counters_.size() >= prometheus::max_samples / 4 && !counters_.contains(key)) {
    dropped_series_ = true;
    return;
  }
  Counter& counter = counters_[std::move(key)];
  const bool reset = sample.value < counter.last;
  saw_reset_ |= reset;
  if (pages_ > 0) counter.gained += reset ? sample.value : sample.value - counter.last;
  counter.last = sample.value;
}

void MetricsLedger::read_gauges(const prometheus::Page& page) {
  for (const auto& [figure, names] : engine_gauges) {
    for (const std::string_view name : names) {
      const std::vector<double> readings = replica_readings(page, name);
      if (readings.empty()) continue;
      double value = 0;
      for (const double reading : readings) value += reading;
      if (figure.ends_with("_ratio")) value /= static_cast<double>(readings.size());
      Gauge& gauge = gauges_[std::string(figure)];
      gauge = {gauge.sum + value, std::max(gauge.max, value), gauge.readings + 1};
      break;
    }
  }
}

void MetricsLedger::keep(Duration at, const prometheus::Sample& sample) {
  constexpr std::size_t max_key_bytes = 2048;
  Key key{sample.name, sample.labels};
  if (key.first.size() + key.second.size() > max_key_bytes ||
      (series_.size() >= max_series && !series_.contains(key))) {
    dropped_series_ = true;
    return;
  }
  auto& kept = series_[std::move(key)];
  if (!kept.empty() && kept.back().page == pages_) return;
  kept.push_back({pages_, {at, sample.value}});
  ++samples_;
}

void MetricsLedger::thin_series() {
  stride_ *= 2;
  for (auto& [key, kept] : series_) {
    samples_ -= std::erase_if(kept, [&](const Kept& reading) { return reading.page % stride_ != 0; });
  }
}

std::vector<records::Series> MetricsLedger::take_series() {
  std::vector<records::Series> all;
  for (const auto& [key, kept] : std::exchange(series_, {})) {
    if (kept.empty()) continue;
    auto& series = all.emplace_back(records::Series{key.first, key.second});
    for (const Kept& reading : kept) series.samples.push_back(reading.sample);
  }
  return all;
}

std::map<std::string, double> MetricsLedger::gained_by_label(std::string_view name,
                                                             std::string_view label) const {
  std::map<std::string, double> by_replica, sums;
  for (auto at = counters_.lower_bound(Key{name, ""}); at != counters_.end() && at->first.first == name;
       ++at) {
    double& most = by_replica[without_ranks(at->first.second)];
    most = std::max(most, at->second.gained);
  }
  for (const auto& [labels, gain] : by_replica)
    sums[prometheus::label_value(labels, label).value_or("")] += gain;
  return sums;
}

std::optional<double> MetricsLedger::gained(std::string_view name) const {
  const auto sums = gained_by_label(name, "");
  return sums.empty() ? std::nullopt : std::optional(sums.begin()->second);
}

// Buckets are too coarse to interpolate in, so a percentile is given as its bucket's upper bound.
void MetricsLedger::add_histogram(const std::string& name, std::string_view figure,
                                  std::map<std::string, double>& figures) const {
  const auto count = gained(name + "_count"), sum_s = gained(name + "_sum");
  if (!count || *count <= 0 || !sum_s) return;
  if (!figures.emplace(fmt::format("mean_{}_ms", figure), *sum_s / *count * 1e3).second) return;
  std::map<double, double> counts_up_to;
  for (const auto& [bound, within] : gained_by_label(name + "_bucket", "le")) {
    if (const auto bound_s = parse_double(bound)) counts_up_to[*bound_s] += within;
  }
  for (const int percent : {50, 90, 99}) {
    const auto reaches = [&](const auto& bucket) { return bucket.second * 100 >= *count * percent; };
    const auto bucket = std::ranges::find_if(counts_up_to, reaches);
    if (bucket != counts_up_to.end())
      figures[fmt::format("p{}_{}_at_most_ms", percent, figure)] = bucket->first * 1e3;
  }
}

std::map<std::string, double> MetricsLedger::counter_figures() const {
  std::map<std::string, double> figures;
  if (pages_ < 2) return figures;
  for (const auto& [figure, names] : engine_counters) {
    for (const std::string_view name : names) {
      if (const auto total = gained(name)) figures.emplace(figure, *total);
    }
  }
  // llama.cpp counts the prompt tokens that it found in its cache apart from those that it computed.
  if (const auto cached = gained(llama_cached_tokens), computed = gained("llamacpp:prompt_tokens_total");
      cached && computed)
    figures.emplace("prefix_cache_query_tokens", *cached + *computed);
  auto by_reason = gained_by_label("vllm:request_success_total", "finished_reason");
  for (const auto* reason : {"stop", "length", "abort", "error"}) {
    if (by_reason.contains(reason)) figures[fmt::format("finished_{}_requests", reason)] = by_reason[reason];
  }
  const auto hits = figures.find("prefix_cache_hit_tokens"),
             queries = figures.find("prefix_cache_query_tokens");
  if (hits != figures.end() && queries != figures.end() && queries->second > 0) {
    figures["prefix_cache_hit_ratio"] = hits->second / queries->second;
  }
  for (const auto& [figure, names] : engine_histograms) {
    for (const std::string_view name : names) add_histogram(std::string(name), figure, figures);
  }
  return finite_figures(std::move(figures));
}

std::map<std::string, double> MetricsLedger::gauge_figures() const {
  std::map<std::string, double> figures;
  for (const auto& [figure, gauge] : gauges_) {
    figures["mean_" + figure] = gauge.sum / static_cast<double>(gauge.readings);
    figures["max_" + figure] = gauge.max;
  }
  return finite_figures(std::move(figures));
}

}  // namespace wattmark::load
