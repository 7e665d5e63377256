#include "mesh/metrics.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/prometheus.hpp"
#include "base/text.hpp"

namespace wattmark::mesh {
namespace {

bool is_of_family(std::string_view sample, std::string_view family) {
  if (family.empty() || !sample.starts_with(family)) return false;
  sample.remove_prefix(family.size());
  return sample.empty() || sample == "_bucket" || sample == "_sum" || sample == "_count";
}

}  // namespace

std::string labels(std::initializer_list<Label> pairs) {
  std::string text;
  for (const auto& [name, value] : pairs) text = prometheus::with_label(text, name, value);
  return text;
}

void Histogram::observe(Duration duration) {
  const double seconds = std::max(to_seconds(duration), 0.0);
  buckets_[std::ranges::lower_bound(edges_s_, seconds) - edges_s_.begin()].add();
  sum_s_.fetch_add(seconds, std::memory_order_relaxed);
}

Counter& Metrics::counter(std::string_view name, std::string label_text) {
  const std::lock_guard lock(mutex_);
  return counters_[{name, std::move(label_text)}];
}

Histogram& Metrics::histogram(std::string_view name, std::string label_text) {
  const std::lock_guard lock(mutex_);
  return histograms_.try_emplace({name, std::move(label_text)}, edges_s_).first->second;
}

void Metrics::add(const Metrics& other) {
  const std::scoped_lock lock(mutex_, other.mutex_);
  for (const auto& [series, theirs] : other.counters_) counters_[series].add(theirs.value());
  for (const auto& [series, theirs] : other.histograms_) {
    Histogram& ours = histograms_.try_emplace(series, edges_s_).first->second;
    for (std::size_t at = 0; at < ours.buckets_.size(); ++at)
      ours.buckets_[at].add(theirs.buckets_[at].value());
    ours.sum_s_ += theirs.sum_s_;
  }
}

std::string Metrics::prometheus_text() const {
  const std::lock_guard lock(mutex_);
  std::string page;
  std::string_view family;
  const auto begin = [&](std::string_view name, std::string_view type) {
    if (std::exchange(family, name) != name) page += fmt::format("# TYPE mesh_{} {}\n", name, type);
  };
  const auto sample = [&](std::string_view ending, const std::string& label_text, auto value) {
    page += fmt::format("mesh_{}{}{} {}\n", family, ending, label_text.empty() ? "" : "{" + label_text + "}",
                        value);
  };
  for (const auto& [series, counter] : counters_) {
    begin(series.first, series.first.ends_with("_total") ? "counter" : "gauge");
    sample("", series.second, counter.value());
  }
  for (const auto& [series, histogram] : histograms_) {
    begin(series.first, "histogram");
    std::int64_t count = 0;
    for (std::size_t at = 0; at < histogram.buckets_.size(); ++at) {
      count += histogram.buckets_[at].value();
      const std::string edge = at < edges_s_.size() ? fmt::format("{}", edges_s_[at]) : "+Inf";
      sample("_bucket", prometheus::with_label(series.second, "le", edge), count);
    }
    sample("_sum", series.second, histogram.sum_s_.load());
    sample("_count", series.second, count);
  }
  return page;
}

std::string merge_pages(std::span<const WorkerPage> pages) {
  // Prometheus wants each family in one piece, under one HELP and one TYPE.
  struct Family {
    std::map<std::string_view, std::string_view> comments;
    std::string samples;
  };
  std::map<std::string_view, Family> families;
  for (const auto& [address, text] : pages) {
    const std::string label = labels({{"worker_addr", address}});
    std::string_view family;
    for (std::string_view line : split(text, '\n')) {
      line = trimmed(line);
      if (line.starts_with("# HELP ") || line.starts_with("# TYPE ")) {
        constexpr std::size_t name_start = 7;
        family = line.substr(name_start, line.find(' ', name_start) - name_start);
        families[family].comments.emplace(line.substr(0, name_start), line);
      } else if (const auto page = prometheus::read(line); !page.samples.empty()) {
        const auto& [name, own_labels, value] = page.samples.front();
        if (!is_of_family(name, family)) family = name;
        families[family].samples +=
            fmt::format("{}{{{}{}{}}} {}\n", name, label, own_labels.empty() ? "" : ",", own_labels, value);
      }
    }
  }
  std::string merged;
  for (const auto& [name, family] : families) {
    for (const auto& [kind, line] : family.comments) merged.append(line).append("\n");
    merged += family.samples;
  }
  return merged;
}

}  // namespace wattmark::mesh
