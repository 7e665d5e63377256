#include "telemetry/value_counts.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <utility>

#include "base/random.hpp"
#include "base/ranks.hpp"

namespace wattmark::telemetry {

std::size_t ValueCounts::probe(double value) const {
  const std::size_t mask = entries_.size() - 1;
  std::size_t at = Random(std::bit_cast<std::uint64_t>(value)).next() & mask;
  while (entries_[at].count != 0 && entries_[at].value != value) at = (at + 1) & mask;
  return at;
}

std::size_t ValueCounts::place_of(double value) {
  if (distinct_ * 3 >= entries_.size() * 2) {
    const std::size_t size = std::max<std::size_t>(8, entries_.size() * 2);
    for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(size))) {
      if (entry.count != 0) entries_[probe(entry.value)] = entry;
    }
  }
  const std::size_t at = probe(value);
  if (entries_[at].count == 0) {
    entries_[at].value = value;
    ++distinct_;
  }
  return at;
}

std::optional<ReadingDigest> ValueCounts::digest() const {
  if (samples_ == 0) return std::nullopt;
  std::vector<Entry> sorted;
  sorted.reserve(distinct_);
  std::ranges::copy_if(entries_, std::back_inserter(sorted), &Entry::count);
  for (const auto& [table, per_unit] : {std::pair(&wholes_, 1.0), std::pair(&hundredths_, 100.0)}) {
    for (std::size_t i = 0; i < table->size(); ++i) {
      if ((*table)[i] != 0) sorted.push_back({static_cast<double>(i) / per_unit, (*table)[i]});
    }
  }
  std::ranges::sort(sorted, {}, &Entry::value);

  ReadingDigest digest{.min = sorted.front().value, .max = sorted.back().value};
  long double sum = 0, squares = 0;
  for (const auto& [value, count] : sorted) {
    digest.samples += count;
    sum += static_cast<long double>(value) * static_cast<long double>(count);
  }
  const long double mean = sum / static_cast<long double>(digest.samples);
  for (const auto& [value, count] : sorted)
    squares += (value - mean) * (value - mean) * static_cast<long double>(count);
  digest.mean = static_cast<double>(mean);
  digest.stddev = static_cast<double>(std::sqrt(squares / static_cast<long double>(digest.samples)));

  const auto value_at = [&](std::uint64_t rank) {
    for (const Entry& entry : sorted) {
      if (rank < entry.count) return entry.value;
      rank -= entry.count;
    }
    return digest.max;
  };
  digest.median = percentile_by_rank(digest.samples, 50, value_at);
  digest.p95 = percentile_by_rank(digest.samples, 95, value_at);
  digest.p99 = percentile_by_rank(digest.samples, 99, value_at);
  return digest;
}

}  // namespace wattmark::telemetry
