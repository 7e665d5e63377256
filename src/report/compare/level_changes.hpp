#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/intervals.hpp"
#include "report/regression.hpp"

// Where a series moved to a new level and stayed there, as against where one result strayed.
namespace wattmark::report {

constexpr std::size_t shortest_level = 2;
constexpr std::size_t shortest_history = 5;

struct LevelChange {
  std::size_t at = 0;                    // The first value of the new level.
  std::size_t earliest = 0, latest = 0;  // Where else that could be, for the noise.
  std::size_t values_before = 0, values_after = 0;
  double before = 0, after = 0;  // The two levels: means without the highest and lowest fifth.
  double amount = 0;
  Interval interval;  // 95%, as if `at` had been known beforehand.
};

// Oldest first, and only those past the tolerance. Values that change in percent must be positive.
std::vector<LevelChange> level_changes(std::span<const double> values, ChangeIn unit, double tolerance);

}  // namespace wattmark::report
