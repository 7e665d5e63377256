#include "planning/frontier.hpp"

#include <algorithm>
#include <cmath>

namespace wattmark::planning {

std::vector<std::size_t> pareto_frontier(std::span<const Candidate> candidates, Better x, Better y) {
  // Negating an axis where lower is better makes higher better on both.
  struct Merit {
    double x, y;
    std::size_t place;
  };
  const auto merit = [](double value, Better better) { return better == Better::higher ? value : -value; };
  const auto finite = [](std::optional<double> value) { return value && std::isfinite(*value); };

  std::vector<Merit> merits;
  for (std::size_t place = 0; place < candidates.size(); ++place) {
    const Candidate& candidate = candidates[place];
    if (finite(candidate.x) && finite(candidate.y)) {
      merits.push_back({merit(*candidate.x, x), merit(*candidate.y, y), place});
    }
  }
  std::sort(merits.begin(), merits.end(), [](const Merit& a, const Merit& b) {
    if (a.x != b.x) return a.x > b.x;
    return a.y != b.y ? a.y > b.y : a.place < b.place;
  });

  std::vector<std::size_t> knots;
  std::optional<double> best_y;
  for (const Merit& next : merits) {
    if (best_y && next.y <= *best_y) continue;
    best_y = next.y;
    knots.push_back(next.place);
  }
  if (x == Better::higher) std::reverse(knots.begin(), knots.end());
  return knots;
}

}  // namespace wattmark::planning
