#include "planning/ruler.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace wattmark::planning {

std::optional<double> RuledCurve::at(double x) const {
  constexpr double rounding = 1e-4;
  if (x < least_x * (1 - rounding) || x > most_x * (1 + rounding)) return std::nullopt;
  return drawn.at(std::clamp(x, least_x, most_x));
}

std::optional<double> ruler_ratio(std::optional<double> a, std::optional<double> b) {
  if (!a || !b || *a <= 0 || *b <= 0) return std::nullopt;
  return std::max(*a, *b) / std::min(*a, *b);
}

std::vector<double> ruler_stops(std::span<const RuledCurve> curves) {
  constexpr std::size_t few_curves = 12;
  constexpr int most_decades = 6;
  const bool few = curves.size() <= few_curves;
  std::set<double> stops;
  double most = 0;
  for (const RuledCurve& curve : curves) {
    most = std::max(most, curve.most_x);
    if (few) stops.insert({curve.least_x, curve.most_x});
  }
  const int top = most > 0 ? static_cast<int>(std::floor(std::log10(most))) - 1 : 0;
  for (int exponent = top; exponent > top - most_decades; --exponent) {
    const double scale = std::pow(10, std::abs(exponent));
    for (int digits = 10; digits < 100; ++digits) {
      const int coarse_step = digits < 20 ? 2 : digits < 50 ? 5 : 10;
      if (few || digits % coarse_step == 0) stops.insert(exponent < 0 ? digits / scale : digits * scale);
    }
  }
  std::erase_if(stops, [&](double x) {
    return std::ranges::count_if(curves, [&](const RuledCurve& curve) { return curve.at(x).has_value(); }) <
           2;
  });
  return {stops.begin(), stops.end()};
}

}  // namespace wattmark::planning
