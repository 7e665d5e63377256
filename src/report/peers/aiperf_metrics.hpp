#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <string_view>
#include <vector>

#include "base/statistics.hpp"
#include "records/request.hpp"
#include "records/summary.hpp"

// AIPerf's metrics: their names, and their definitions where they differ from ours.
namespace wattmark::report::aiperf {

// The console table that shows a metric.
enum class Group { effective, active, usage, main, none };

struct Name {
  std::string_view tag, header, unit;
  Group group;
};

// A total or a rate has only `avg`; a time-weighted metric has no count, sum or low percentiles.
struct Metric {
  const Name* name;
  std::optional<double> avg, min, max, sum, p1, p5, p10, p25, p50, p75, p90, p95, p99, std, count;
};
using Metrics = std::vector<Metric>;

struct Stat {
  std::string_view key;
  std::optional<double> Metric::*value;
};
// In the order of the CSV's columns.
constexpr std::array<Stat, 14> stats{{{"avg", &Metric::avg},
                                      {"min", &Metric::min},
                                      {"max", &Metric::max},
                                      {"sum", &Metric::sum},
                                      {"p1", &Metric::p1},
                                      {"p5", &Metric::p5},
                                      {"p10", &Metric::p10},
                                      {"p25", &Metric::p25},
                                      {"p50", &Metric::p50},
                                      {"p75", &Metric::p75},
                                      {"p90", &Metric::p90},
                                      {"p95", &Metric::p95},
                                      {"p99", &Metric::p99},
                                      {"std", &Metric::std}}};

// What AIPerf measures of one request, apart from its chunk gaps.
struct Record {
  static constexpr std::size_t size = 17;
  static const Name& name(std::size_t index);

  Record(const records::Request& request, bool streamed);

  Duration sent, last_chunk;
  bool completed;
  std::bitset<size> has;
  std::array<double, size> values{};
};

// Sums up records. Unlike ours, AIPerf's duration and rates know only the requests that completed.
class Meter {
 public:
  void add(const Record& record);
  // Rates are over `window_s`.
  Metrics metrics(std::optional<double> window_s);
  std::optional<double> duration_s() const;

 private:
  std::optional<double> total(std::string_view tag) const;

  std::array<Samples, Record::size> samples_;
  std::array<double, Record::size> sums_{};
  std::uint64_t completed_ = 0, failed_ = 0;
  Duration first_sent_ = Duration::max(), last_chunk_ = Duration::min();
};

// What records alone do not give: time-weighted metrics, chunk gaps and goodput.
void add_run_metrics(Metrics& metrics, const records::Summary& summary, std::optional<double> duration_s);

// Those of AIPerf's metrics that a summary holds under the same definition.
Metrics summary_metrics(const records::Summary& summary);

}  // namespace wattmark::report::aiperf
