#include "base/statistics.hpp"

#include <algorithm>
#include <bit>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <limits>
#include <utility>

#include "base/ranks.hpp"

namespace wattmark {
namespace {

// A bucket is a double's exponent and top 11 fraction bits, for values from 2^-20 to 2^32.
constexpr int bucket_shift = 52 - 11;
constexpr std::uint64_t bucket_key(double value) {
  return std::bit_cast<std::uint64_t>(value) >> bucket_shift;
}
constexpr double smallest_bucketed = 0x1p-20;
constexpr double largest_bucketed = 0x1p32;
constexpr std::size_t bucket_count = bucket_key(largest_bucketed) - bucket_key(smallest_bucketed) + 1;

double bucket_middle(std::size_t bucket) {
  if (bucket == 0) return 0;
  const std::uint64_t floor = (bucket + bucket_key(smallest_bucketed)) << bucket_shift;
  return std::bit_cast<double>(floor | (std::uint64_t{1} << (bucket_shift - 1)));
}

}  // namespace

double percentile(std::span<const double> sorted, double percent) {
  return percentile_by_rank(sorted.size(), percent, [&](std::uint64_t rank) { return sorted[rank]; });
}

std::optional<Distribution> distribution_of(std::vector<double> values) {
  Samples samples(std::numeric_limits<std::size_t>::max());
  for (const double value : std::exchange(values, {})) samples.add(value);
  return samples.distribution();
}

void Samples::add(double value) {
  if (count_++ == 0) origin_ = min_ = max_ = value;
  min_ = std::min(min_, value);
  max_ = std::max(max_, value);
  sum_ += value - origin_;
  sum_of_squares_ += (value - origin_) * (value - origin_);

  if (count_ <= exact_limit_) {
    values_.push_back(value);
    sorted_ = false;
    return;
  }
  if (buckets_.empty()) {
    buckets_.resize(bucket_count);
    for (const double earlier : std::exchange(values_, {})) add_to_bucket(earlier);
  }
  add_to_bucket(value);
}

void Samples::add_to_bucket(double value) {
  ++buckets_[bucket_key(std::clamp(value, smallest_bucketed, largest_bucketed)) -
             bucket_key(smallest_bucketed)];
}

double Samples::value_at_rank(std::uint64_t rank) const {
  std::size_t bucket = 0;
  for (std::uint64_t seen = buckets_[0]; seen <= rank; seen += buckets_[bucket]) ++bucket;
  return std::clamp(bucket_middle(bucket), min_, max_);
}

std::optional<double> Samples::percentile(double percent) {
  if (count_ == 0) return std::nullopt;
  if (!buckets_.empty())
    return percentile_by_rank(count_, percent, [&](std::uint64_t rank) { return value_at_rank(rank); });
  if (!std::exchange(sorted_, true)) boost::sort::pdqsort(values_.begin(), values_.end());
  return wattmark::percentile(values_, percent);
}

std::optional<Distribution> Samples::distribution() {
  if (count_ == 0) return std::nullopt;
  const double shift = sum_ / static_cast<double>(count_);
  const double variance = std::max(0.0, sum_of_squares_ / static_cast<double>(count_) - shift * shift);
  const auto at = [&](double percent) { return *percentile(percent); };
  return Distribution{.count = count_,
                      .mean = origin_ + shift,
                      .min = min_,
                      .max = max_,
                      .std = count_ > 1 ? std::optional(std::sqrt(variance)) : std::nullopt,
                      .p1 = at(1),
                      .p5 = at(5),
                      .p10 = at(10),
                      .p25 = at(25),
                      .p50 = at(50),
                      .p75 = at(75),
                      .p90 = at(90),
                      .p95 = at(95),
                      .p99 = at(99),
                      .p999 = at(99.9)};
}

}  // namespace wattmark
