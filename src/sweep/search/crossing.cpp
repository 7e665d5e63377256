#include "sweep/search/crossing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace wattmark::sweep::search {
namespace {

// What chance alone makes of one open trial's load: for a limit on a tail, and for any other.
constexpr double tail_load_noise = 0.06;
constexpr double other_load_noise = 0.035;
// In the logarithm of the load: how far a straight line is trusted.
constexpr double least_reach = 0.2;

struct Mark {
  double x, margin, length, error;
};

std::vector<Mark> marks_of(const Evidence& evidence, const std::vector<const Probe*>& probes) {
  std::vector<Mark> marks;
  for (const Probe* probe : probes) {
    const auto worst = std::ranges::max_element(probe->readings, {}, &Reading::margin);
    marks.push_back({std::log(probe->offered.value_or(probe->load)), evidence.margin_of(*probe),
                     probe->length, worst == probe->readings.end() ? 0 : worst->error});
  }
  std::ranges::stable_sort(marks, {}, &Mark::x);
  return marks;
}

// At the cut that leaves the least on its wrong side.
void split_by_sign(const std::vector<Mark>& marks, Crossing& crossing) {
  std::size_t cut = 0;
  double wrong = 0, least = 0;
  for (std::size_t at = 0; at < marks.size(); ++at) {
    wrong += marks[at].length * (marks[at].margin > 0 ? 1 : -1) * (0.1 + std::abs(marks[at].margin));
    if (wrong >= least) continue;
    least = wrong;
    cut = at + 1;
  }
  if (cut > 0) crossing.below = marks[cut - 1].x;
  if (cut < marks.size()) crossing.above = marks[cut].x;
}

// Weighted sums about the means. A mark counts fully within `reach` of the centre, and hardly beyond.
struct Moments {
  Moments(const std::vector<Mark>& marks, double centre, double reach) {
    const auto nearness = [&](const Mark& mark) { return 1 / (1 + std::pow((mark.x - centre) / reach, 6)); };
    for (const Mark& mark : marks) {
      const double weight = nearness(mark) * mark.length;
      count += nearness(mark);
      length += weight;
      (mark.x < centre ? length_below : length_above) += weight;
      x += weight * mark.x;
      y += weight * mark.margin;
      error += weight * mark.error;
    }
    if (length == 0) return;
    x /= length;
    y /= length;
    error /= length;
    for (const Mark& mark : marks) {
      const double weight = nearness(mark) * mark.length;
      xx += weight * (mark.x - x) * (mark.x - x);
      xy += weight * (mark.x - x) * (mark.margin - y);
      yy += weight * (mark.margin - y) * (mark.margin - y);
    }
  }

  double count = 0, length = 0, length_below = 0, length_above = 0;
  double x = 0, y = 0, error = 0, xx = 0, xy = 0, yy = 0;
};

// The variance of one trial's margin about the line: what the trials show, drawn towards what is usual.
double variance_about(const Goal& goal, const Moments& trials, double slope) {
  constexpr double weight_of_usual = 2;
  // An open loop cannot see within itself the bursts that it was spared, so its doubt is put as one of load.
  const double of_load = goal.even_arrivals            ? usual_scatter
                         : goal.rarest_share() <= 0.05 ? tail_load_noise
                                                       : other_load_noise;
  const double usual =
      goal.is_open() ? slope * of_load : std::hypot(std::min(trials.error, 0.05), usual_scatter);
  const double residue = std::max(0.0, trials.yy - 2 * slope * trials.xy + slope * slope * trials.xx);
  return (weight_of_usual * usual * usual + residue) / (weight_of_usual + std::max(0.0, trials.count - 2));
}

}  // namespace

Crossing find_crossing(const Goal& goal, const Evidence& evidence) {
  const std::vector<Mark> tried = marks_of(evidence, evidence.trials),
                          scouted = marks_of(evidence, evidence.scouts);
  Crossing crossing;
  split_by_sign(tried, crossing);
  const double below = crossing.below ? *crossing.below : *crossing.above,
               above = crossing.above.value_or(below);
  const double reach = std::max(least_reach, above - below);
  crossing.at = std::midpoint(below, above);
  for (int pass = 0; pass < 2; ++pass) {
    const Moments trials(tried, crossing.at, reach), scouts(scouted, crossing.at, 0.6);
    crossing.length_below = trials.length_below;
    crossing.length_above = trials.length_above;
    // Scouts are off by a common amount, so they lend only their slope.
    constexpr double scout_weight = 0.1;
    const double spread = trials.xx + scout_weight * scouts.xx;
    const double slope = spread > 1e-9 ? (trials.xy + scout_weight * scouts.xy) / spread : 0;
    crossing.error.reset();
    if (slope < 0.01) break;
    const double root = trials.x - trials.y / slope;
    if (!crossing.below || !crossing.above) {
      crossing.at = root;
      break;
    }
    crossing.at = std::clamp(root, below - reach / 2, above + reach / 2);
    if (crossing.at != root || trials.xx < 1e-9) continue;

    // A cliff further on would make a level stretch look steep, and so look certain.
    const double variance = variance_about(goal, trials, slope);
    const double borne_out = std::min(slope, trials.xy / trials.xx + std::sqrt(variance / trials.xx));
    if (borne_out <= 0 || trials.count < 2.5) continue;
    crossing.error =
        std::sqrt(variance * (1 / trials.length + std::pow(root - trials.x, 2) / spread)) / borne_out;
  }
  return crossing;
}

}  // namespace wattmark::sweep::search
