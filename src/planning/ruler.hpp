#pragma once

#include <optional>
#include <span>
#include <vector>

#include "planning/sampled_curve.hpp"

// How many times one curve is another, at an x that both were measured around.
namespace wattmark::planning {

struct RuledCurve {
  double least_x = 0, most_x = 0;
  DrawnCurve drawn;

  // Nothing outside its range. An end that was rounded to five digits is still that end.
  std::optional<double> at(double x) const;
};

// The higher over the lower. Nothing unless both are there and above 0.
std::optional<double> ruler_ratio(std::optional<double> a, std::optional<double> b);

// Round xs across the curves, rising, for a page that cannot ask for any other. Many curves get fewer.
std::vector<double> ruler_stops(std::span<const RuledCurve> curves);

}  // namespace wattmark::planning
