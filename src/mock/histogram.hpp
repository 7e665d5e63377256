#pragma once

#include <array>
#include <cstdint>

#include "base/time.hpp"

namespace wattmark::mock {

struct Histogram {
  static constexpr std::array<std::int64_t, 16> bounds_ms{
      1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10'000, 20'000, 60'000, 300'000};

  void add(Duration value, std::uint64_t times = 1) {
    std::size_t bucket = 0;
    while (bucket < bounds_ms.size() && value > std::chrono::milliseconds(bounds_ms[bucket])) ++bucket;
    counts[bucket] += times;
    sum_ns += static_cast<double>(value.count()) * static_cast<double>(times);
  }

  std::array<std::uint64_t, bounds_ms.size() + 1> counts{};  // Not cumulative. The last has no bound.
  double sum_ns = 0;
};

}  // namespace wattmark::mock
