#include "report/measures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "planning/curves.hpp"
#include "report/absence.hpp"

namespace wattmark::report {
namespace {

using records::Summary;

void add_rate_measures(std::vector<Measure>& all) {
  const auto add = [&](const char* key, const char* title, std::optional<double> Summary::*rate,
                       bool per_gpu) {
    all.push_back({key, title, 1, usual_tolerance_pct, [=](const records::Point& point) {
                     return per_gpu ? planning::per_gpu(point.summary.*rate, point.deployment)
                                    : point.summary.*rate;
                   }});
  };
  add("total_tokens_per_s_per_gpu", "Total tok/s/GPU", &Summary::total_tokens_per_s, true);
  add("output_tokens_per_s_per_gpu", "Output tok/s/GPU", &Summary::output_tokens_per_s, true);
  add("total_tokens_per_s", "Total tok/s", &Summary::total_tokens_per_s, false);
  add("output_tokens_per_s", "Output tok/s", &Summary::output_tokens_per_s, false);
  add("requests_per_s", "Requests/s", &Summary::requests_per_s, false);
  add("goodput_requests_per_s", "Goodput req/s", &Summary::goodput_requests_per_s, false);
  add("interactivity_tokens_per_s", "Per user tok/s", &Summary::interactivity_tokens_per_s, false);
}

auto statistic_reader(std::optional<Distribution> Summary::*values,
                      std::optional<double> Distribution::*statistic) {
  return [=](const records::Point& point) -> std::optional<double> {
    const std::optional<Distribution>& found = point.summary.*values;
    return found ? (*found).*statistic : std::nullopt;
  };
}

void add_latency_measures(std::vector<Measure>& all, std::string_view key, std::string_view title,
                          std::optional<Distribution> Summary::*values, double middle_pct, double tail_pct) {
  for (const auto& [name, statistic, tolerance, shown] :
       {std::tuple("mean", &Distribution::mean, middle_pct, true),
        std::tuple("p50", &Distribution::p50, middle_pct, true),
        std::tuple("p90", &Distribution::p90, tail_pct, false),
        std::tuple("p95", &Distribution::p95, tail_pct, false),
        std::tuple("p99", &Distribution::p99, tail_pct, true),
        std::tuple("p999", &Distribution::p999, tail_pct, false)}) {
    all.push_back({fmt::format("{}.{}", key, name), fmt::format("{} {} ms", title, name), -1, tolerance,
                   statistic_reader(values, statistic), shown && key != "itl_ms"});
  }
}

std::optional<double> count_as_figure(std::optional<std::uint64_t> count) {
  return count ? std::optional(static_cast<double>(*count)) : std::nullopt;
}

auto power_reader(std::optional<double> records::MeasuredPower::*figure) {
  return [=](const records::Point& point) -> std::optional<double> {
    return point.summary.power ? (*point.summary.power).*figure : std::nullopt;
  };
}

std::vector<Measure> every_measure() {
  std::vector<Measure> all;
  add_rate_measures(all);
  add_latency_measures(all, "ttft_ms", "TTFT", &Summary::ttft_ms, 10, 20);
  add_latency_measures(all, "tpot_ms", "TPOT", &Summary::tpot_ms, usual_tolerance_pct, 10);
  add_latency_measures(all, "itl_ms", "Chunk gap", &Summary::itl_ms, usual_tolerance_pct, 10);
  add_latency_measures(all, "e2e_ms", "E2E", &Summary::e2e_ms, usual_tolerance_pct, 10);
  all.push_back({.key = "input_length.mean",
                 .title = "Mean input tokens",
                 .of = statistic_reader(&Summary::input_length, &Distribution::mean)});
  all.push_back({.key = "output_length.mean",
                 .title = "Mean output tokens",
                 .of = statistic_reader(&Summary::output_length, &Distribution::mean)});
  all.push_back(
      {"requests.failed", "Failed requests", -1, usual_tolerance_pct,
       [](const records::Point& point) { return count_as_figure(known_counts(point.summary).failed); }});
  all.push_back({"failed_share", "Failed share", -1, 0.005,
                 [](const records::Point& point) {
                   const KnownCounts counts = known_counts(point.summary);
                   return failed_share(count_as_figure(counts.completed), count_as_figure(counts.failed));
                 },
                 false, ChangeIn::points});
  all.push_back(
      {"power.avg_power_w", "Power W/GPU", 0, 5, power_reader(&records::MeasuredPower::avg_power_w)});
  all.push_back({"power.joules_per_output_token", "Energy J/out tok", -1, 5,
                 power_reader(&records::MeasuredPower::joules_per_output_token)});
  for (const auto& [key, title] :
       {std::pair("score", "Score"), std::pair("strict_score", "Strict score"),
        std::pair("robust_score", "Robust score"), std::pair("draft_acceptance", "Draft acceptance")})
    all.push_back({key, title, 1, 0.01, {}, true, ChangeIn::points});
  // A history's other figures, by what their unit says of them.
  all.push_back({"rate", "Rate", 1});
  all.push_back({"time", "Time", -1});
  all.push_back({"value", "Value", 0});
  return all;
}

}  // namespace

const std::vector<Measure>& measures() {
  static const std::vector<Measure> all = every_measure();
  return all;
}

const Measure* find_measure(std::string_view key) {
  const auto found = std::ranges::find_if(measures(), [&](const Measure& one) { return one.key == key; });
  return found == measures().end() ? nullptr : &*found;
}

std::optional<double> failed_share(std::optional<double> completed, std::optional<double> failed) {
  if (!completed || !failed || *completed + *failed <= 0) return std::nullopt;
  return *failed / (*completed + *failed);
}

}  // namespace wattmark::report
