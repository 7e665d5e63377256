#pragma once

#include <cmath>

namespace wattmark {

// Rounded to that many significant digits.
inline double to_significant(double value, int digits) {
  if (!std::isnormal(value)) return value;
  const double places = digits - 1 - std::floor(std::log10(std::abs(value)));
  const double scale = std::pow(10, std::abs(places));
  if (std::isinf(scale)) return value;
  return places >= 0 ? std::round(value * scale) / scale : std::round(value / scale) * scale;
}

}  // namespace wattmark
