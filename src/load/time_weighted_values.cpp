#include "load/time_weighted_values.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <utility>

namespace wattmark::load {
namespace {

using Held = HeldValues::Held;

struct HeldMoments {
  double ns = 0, mean = 0, variance = 0;
  double min = std::numeric_limits<double>::infinity(), max = 0;
};

HeldMoments moments_of(std::span<const Held> values) {
  HeldMoments moments;
  if (values.empty()) return moments;
  // Sums are taken about one of the values, which keeps a small spread from cancelling out.
  const double origin = values[values.size() / 2].value;
  double sum = 0, sum_of_squares = 0;
  for (const auto [value, ns] : values) {
    moments.ns += ns;
    moments.min = std::min(moments.min, value);
    moments.max = std::max(moments.max, value);
    sum += (value - origin) * ns;
    sum_of_squares += (value - origin) * (value - origin) * ns;
  }
  const double shift = sum / moments.ns;
  moments.mean = origin + shift;
  moments.variance = std::max(0.0, sum_of_squares / moments.ns - shift * shift);
  return moments;
}

// Asks for the smallest value that, with all below it, was held for `ns`.
struct HeldRank {
  double ns;
  double* answer;
};

// Narrows all ranks at once, by a histogram of the values' bits: exact, and with no sort.
void find_ranks(std::span<const Held> values, double min, double max, const std::vector<HeldRank>& ranks) {
  if (min == max) {
    for (const HeldRank& rank : ranks) *rank.answer = min;
    return;
  }
  constexpr int bucket_bits = 11;
  const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
  const int shift = std::max(0, static_cast<int>(std::bit_width(bits(max) - bits(min))) - bucket_bits);
  const auto bucket_of = [&](double value) { return (bits(value) - bits(min)) >> shift; };
  std::vector<double> bucket_ns(bucket_of(max) + 1);
  for (const Held& held : values) bucket_ns[bucket_of(held.value)] += held.ns;

  struct Inner {
    std::vector<Held> values;
    std::vector<HeldRank> ranks;
  };
  std::map<std::size_t, Inner> wanted;
  std::vector<Inner*> inner_of(bucket_ns.size());
  for (HeldRank rank : ranks) {
    std::size_t bucket = 0;
    while (bucket + 1 < bucket_ns.size() && bucket_ns[bucket] < rank.ns) rank.ns -= bucket_ns[bucket++];
    inner_of[bucket] = &wanted[bucket];
    inner_of[bucket]->ranks.push_back(rank);
  }
  for (const Held& held : values) {
    Inner* inner = inner_of[bucket_of(held.value)];
    if (inner == nullptr) continue;
    if (!inner->values.empty() && inner->values.back().value == held.value) {
      inner->values.back().ns += held.ns;
    } else {
      inner->values.push_back(held);
    }
  }
  for (const auto& [bucket, inner] : wanted) {
    const auto [low, high] = std::ranges::minmax(inner.values, {}, &Held::value);
    find_ranks(inner.values, low.value, high.value, inner.ranks);
  }
}

// Fills in all but the percentiles above zero, which it adds to `ranks`.
void describe_with_zeros(const HeldMoments& positive, double zero_ns, records::TimeWeighted& figures,
                         std::vector<HeldRank>& ranks) {
  const double total_ns = positive.ns + zero_ns;
  const double share = positive.ns / total_ns;
  figures.mean = positive.mean * share;
  figures.min = zero_ns > 0 ? 0 : positive.min;
  figures.max = positive.max;
  figures.std = std::sqrt(share * (positive.variance + (1 - share) * positive.mean * positive.mean));
  const std::array<std::pair<double, double*>, 4> percentiles{
      {{50, &figures.p50}, {90, &figures.p90}, {95, &figures.p95}, {99, &figures.p99}}};
  for (const auto& [percent, answer] : percentiles) {
    const double ns = total_ns * percent / 100 - zero_ns;
    if (ns > 0) ranks.push_back({ns, answer});
  }
}

}  // namespace

HeldValues::Figures HeldValues::take_figures() {
  const HeldMoments positive = moments_of(held_);
  Figures figures;
  std::vector<HeldRank> ranks;
  describe_with_zeros(positive, zero_ns_ + idle_ns_, figures.effective, ranks);
  if (positive.ns + zero_ns_ > 0) describe_with_zeros(positive, zero_ns_, figures.active.emplace(), ranks);
  if (!ranks.empty()) find_ranks(held_, positive.min, positive.max, ranks);
  held_.clear();
  zero_ns_ = idle_ns_ = 0;
  return figures;
}

}  // namespace wattmark::load
