#include "report/within_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "report/json_path.hpp"
#include "report/measures.hpp"
#include "report/repeats.hpp"
#include "report/table.hpp"

namespace wattmark::report {
namespace {

constexpr std::array run_latencies{std::pair("ttft_ms", &records::ttft_ms),
                                   std::pair("tpot_ms", &records::tpot_ms),
                                   std::pair("e2e_ms", &records::e2e_ms)};
constexpr std::array run_percentiles{50, 90, 99};
constexpr std::size_t steady_slices = 20;

struct RunRequest {
  Duration sent, first_chunk, last_chunk;
  double output_tokens;
  std::array<std::optional<double>, run_latencies.size()> latencies;
};

std::vector<RunRequest> run_requests(const store::Store& store, store::PointId point) {
  std::vector<RunRequest> requests;
  store.for_each_request(point, [&](const records::Request& request) {
    if (request.warm_up || request.outcome == records::Outcome::failed || request.chunks.empty()) return;
    RunRequest kept{request.sent, request.chunks.front(), request.chunks.back(),
                    static_cast<double>(request.output_tokens.value_or(0))};
    for (std::size_t at = 0; at < run_latencies.size(); ++at)
      kept.latencies[at] = run_latencies[at].second(request);
    requests.push_back(kept);
  });
  std::stable_sort(requests.begin(), requests.end(),
                   [](const RunRequest& a, const RunRequest& b) { return a.sent < b.sent; });
  return requests;
}

// From the tokens of equal slices of the steady window, each reply's spread over the time that it streamed.
std::optional<Interval> steady_rate_interval(const std::vector<RunRequest>& requests,
                                             const records::SteadyState& steady) {
  const double slice_s = (steady.end_s - steady.start_s) / steady_slices;
  if (slice_s <= 0 || requests.size() < steady_slices) return std::nullopt;
  const auto in_slices = [&](Duration time) {
    return (to_seconds(time - requests.front().sent) - steady.start_s) / slice_s;
  };
  std::vector<double> tokens(steady_slices);
  for (const RunRequest& request : requests) {
    const double from = in_slices(request.first_chunk),
                 to = std::max(in_slices(request.last_chunk), from + 1e-6);
    for (auto slice = static_cast<std::size_t>(std::max(0.0, from));
         slice < steady_slices && static_cast<double>(slice) < to; ++slice) {
      const auto start = static_cast<double>(slice);
      tokens[slice] +=
          request.output_tokens * (std::min(to, start + 1) - std::max(from, start)) / (to - from);
    }
  }
  const Estimate mean = mean_in_run(tokens).value();
  if (mean.value <= 0) return std::nullopt;
  const double scale = steady.output_tokens_per_s / mean.value;
  return Interval{mean.interval().low * scale, mean.interval().high * scale};
}

std::string run_interval_text(const Interval& interval) {
  if (!std::isfinite(interval.high))
    return interval.low > 0 ? figure_text(interval.low) + " or more" : "too few requests";
  return fmt::format("{} to {}", figure_text(interval.low), figure_text(interval.high));
}

}  // namespace

WithinRun within_run(const store::Store& store, const store::StoredPoint& point) {
  WithinRun intervals;
  const auto put = [&](const std::string& key, const std::optional<Interval>& interval) {
    if (interval) intervals[key] = {std::max(0.0, interval->low), interval->high};
  };
  const std::vector<RunRequest> requests = run_requests(store, point.id);
  if (point.summary.steady_state)
    put(steady_rate_key, steady_rate_interval(requests, *point.summary.steady_state));
  for (std::size_t at = 0; at < run_latencies.size(); ++at) {
    const std::string name = run_latencies[at].first;
    // A reply that came whole has a time for its one chunk, but no TTFT.
    if (!find_measure(name + ".mean")->of(point)) continue;
    std::vector<double> values;
    for (const RunRequest& request : requests) {
      if (const std::optional<double>& value = request.latencies[at]) values.push_back(*value);
    }
    if (const auto mean = mean_in_run(values)) put(name + ".mean", mean->interval());
    for (const int percent : run_percentiles)
      put(fmt::format("{}.p{}", name, percent), percentile_in_run(values, percent));
  }
  return intervals;
}

json::value within_run_json(const WithinRun& intervals) {
  if (intervals.empty()) return nullptr;
  json::object out{{"confidence", usual_confidence}};
  for (const auto& [key, interval] : intervals) {
    put_figure(out, "low", key, interval.low);
    put_figure(out, "high", key, interval.high);
  }
  return out;
}

WithinRun within_run_from_json(const json::value& source) {
  WithinRun intervals;
  if (!source.is_object()) return intervals;
  const auto read = [&](const std::string& key) {
    const json::value* low = value_at(source.get_object(), "low." + key);
    const json::value* high = value_at(source.get_object(), "high." + key);
    if (low == nullptr) return;
    intervals[key] = {low->to_number<double>(),
                      high != nullptr ? high->to_number<double>() : std::numeric_limits<double>::infinity()};
  };
  read(steady_rate_key);
  for (const Measure& measure : measures()) read(measure.key);
  return intervals;
}

std::string within_run_text(const WithinRun& intervals) {
  if (intervals.empty()) return {};
  std::string text = fmt::format(
      "{:<14}95% intervals within this run. Noise between runs takes repeats to show.\n", "Precision");
  const auto add = [&](const std::string& line) { text += fmt::format("{:<14}{}\n", "", line); };
  if (const auto rate = intervals.find(steady_rate_key); rate != intervals.end())
    add("Steady output tokens/s " + run_interval_text(rate->second));
  for (const auto& [key, title] :
       {std::pair("ttft_ms.", "TTFT"), std::pair("tpot_ms.", "TPOT"), std::pair("e2e_ms.", "End to end")}) {
    std::vector<std::string> parts;
    for (const std::string statistic : {"mean", "p50", "p99"}) {
      if (const auto found = intervals.find(key + statistic); found != intervals.end())
        parts.push_back(statistic + " " + run_interval_text(found->second));
    }
    if (!parts.empty()) add(fmt::format("{}, ms: {}", title, joined(parts, "; ")));
  }
  return text;
}

}  // namespace wattmark::report
