#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/prometheus.hpp"
#include "records/series.hpp"

namespace wattmark::load {

// What one Prometheus endpoint's pages say over a run, in the same terms for every engine.
class MetricsLedger {
 public:
  static constexpr std::size_t max_series = 2000;

  // Past `max_samples` in all, the series keep every second reading, then every fourth.
  explicit MetricsLedger(std::size_t max_samples) : max_samples_(max_samples) {}

  // The first page is the baseline that counters count from. Gauges count only in pages taken `under_load`.
  void add(Duration at, const prometheus::Page& page, bool under_load);

  // What counters and histograms gained since the baseline.
  std::map<std::string, double> counter_figures() const;
  std::map<std::string, double> gauge_figures() const;

  std::vector<records::Series> take_series();
  bool saw_reset() const { return saw_reset_; }
  bool dropped_series() const { return dropped_series_; }

 private:
  using Key = std::pair<std::string, std::string>;  // Name and labels.
  struct Counter {
    double last = 0, gained = 0;
  };
  struct Gauge {
    double sum = 0, max = 0;
    std::uint64_t readings = 0;
  };
  struct Kept {
    std::uint64_t page;
    records::Sample sample;
  };

  void count(const prometheus::Sample& sample);
  void read_gauges(const prometheus::Page& page);
  void keep(Duration at, const prometheus::Sample& sample);
  void thin_series();
  std::optional<double> gained(std::string_view name) const;
  std::map<std::string, double> gained_by_label(std::string_view name, std::string_view label) const;
  void add_histogram(const std::string& name, std::string_view figure,
                     std::map<std::string, double>& figures) const;

  std::size_t max_samples_, samples_ = 0;
  std::uint64_t pages_ = 0, stride_ = 1;
  std::map<Key, Counter> counters_;
  std::map<std::string, Gauge> gauges_;
  std::map<Key, std::vector<Kept>> series_;
  bool saw_reset_ = false, dropped_series_ = false;
};

}  // namespace wattmark::load
