#pragma once

#include <algorithm>
#include <cstdint>

namespace wattmark {

// The one formula for a percentile of samples, however they are kept: linear at rank (count - 1) * percent /
// 100. `value_at` gives the value of a rank, counted from 0. `count` must not be 0.
template <class ValueAtRank>
double percentile_by_rank(std::uint64_t count, double percent, const ValueAtRank& value_at) {
  const double rank = static_cast<double>(count - 1) * percent / 100;
  const auto below = static_cast<std::uint64_t>(rank);
  const double low = value_at(below);
  return low + (value_at(std::min(below + 1, count - 1)) - low) * (rank - static_cast<double>(below));
}

}  // namespace wattmark
