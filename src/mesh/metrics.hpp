#pragma once

#include <atomic>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace wattmark::mesh {

using Label = std::pair<std::string_view, std::string_view>;
// `a="1",b="2"`, escaped.
std::string labels(std::initializer_list<Label> pairs);

class Counter {
 public:
  void add(std::int64_t amount = 1) { value_.fetch_add(amount, std::memory_order_relaxed); }
  std::int64_t value() const { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<std::int64_t> value_{0};
};

class Histogram {
 public:
  explicit Histogram(std::span<const double> edges_s) : edges_s_(edges_s), buckets_(edges_s.size() + 1) {}
  void observe(Duration duration);

 private:
  friend class Metrics;
  std::span<const double> edges_s_;
  std::vector<Counter> buckets_;
  std::atomic<double> sum_s_{0};
};

// Series whose names lack the "mesh_" that they get on the page. A name that ends in "_total" is a counter,
// any other Counter a gauge. Each loop counts in a set of its own, and a scrape adds them up.
class Metrics {
 public:
  // The edges must be sorted, and outlive this.
  explicit Metrics(std::span<const double> edges_s) : edges_s_(edges_s) {}

  // The references stay valid, so that hot paths look a series up only once.
  Counter& counter(std::string_view name, std::string label_text = {});
  Histogram& histogram(std::string_view name, std::string label_text);

  void add(const Metrics& other);
  std::string prometheus_text() const;

 private:
  using Series = std::pair<std::string_view, std::string>;  // Names are literals.

  std::span<const double> edges_s_;
  mutable std::mutex mutex_;
  std::map<Series, Counter> counters_;
  std::map<Series, Histogram> histograms_;
};

// Several workers' Prometheus pages as one, told apart by a worker_addr label.
struct WorkerPage {
  std::string address;
  std::string_view text;
};
std::string merge_pages(std::span<const WorkerPage> pages);

}  // namespace wattmark::mesh
