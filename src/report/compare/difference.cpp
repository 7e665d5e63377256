#include "report/compare/difference.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace wattmark::report {
namespace {

constexpr double known_exactly = std::numeric_limits<double>::infinity();

struct SideScatter {
  double count, mean, variance;  // The variance is relative to the mean if the figure changes in percent.
};

SideScatter scatter_of(std::span<const double> values, ChangeIn unit) {
  const auto count = static_cast<double>(values.size());
  const Estimate mean = mean_of_repeats(values).value_or(Estimate{values.front()});
  const double scale = unit == ChangeIn::percent && mean.value > 0 ? mean.value : 1;
  return {count, mean.value, count * std::pow(mean.error / scale, 2)};
}

// Student's test, which pools the variances and so needs only one side to have any. Where the sides are large
// enough to have their own, and unequal so that it matters, Welch's.
Estimate error_from_scatter(const SideScatter& a, const SideScatter& b) {
  const double freedom = a.count + b.count - 2;
  if (freedom == 0) return {};
  const double part_a = a.variance / a.count, part_b = b.variance / b.count;
  if (a.count != b.count && std::min(a.count, b.count) >= 3 && part_a + part_b > 0) {
    return {.error = std::sqrt(part_a + part_b),
            .freedom = std::pow(part_a + part_b, 2) /
                       (part_a * part_a / (a.count - 1) + part_b * part_b / (b.count - 1))};
  }
  const double pooled = ((a.count - 1) * a.variance + (b.count - 1) * b.variance) / freedom;
  return {.error = std::sqrt(pooled * (1 / a.count + 1 / b.count)), .freedom = freedom};
}

}  // namespace

Difference difference_between(std::span<const double> before, std::span<const double> after, ChangeIn unit,
                              const OtherNoise& other, double tail) {
  const SideScatter a = scatter_of(before, unit), b = scatter_of(after, unit);
  Difference difference{.baseline = a.mean, .value = b.mean, .confidence = 1 - 2 * tail};
  if (unit == ChangeIn::percent && (a.mean <= 0 || b.mean < 0)) return difference;

  const Estimate scatter = error_from_scatter(a, b);
  const bool shows_noise = before.size() + after.size() >= results_that_show_noise;
  double margin = scatter.error * student_limit(tail, shows_noise ? scatter.freedom : known_exactly);
  const auto at_least = [&](double error) {
    return std::max(margin, error * student_limit(tail, known_exactly));
  };
  if (other.items) {
    if (!shows_noise || at_least(*other.items) > margin) difference.noise = NoiseFrom::items;
    margin = at_least(*other.items);
  } else if (!shows_noise) {
    difference.noise = NoiseFrom::assumed;
    margin = at_least(std::hypot(other.assumed * std::sqrt(1 / a.count + 1 / b.count),
                                 other.within_runs ? other.within_runs() : 0));
  }

  if (other.questions) {
    const double unseen_share = 1 - std::pow(tail, 1 / *other.questions);
    if (unseen_share > margin) difference.noise = NoiseFrom::items;
    margin = std::max(margin, unseen_share);
  }

  if (unit == ChangeIn::points) {
    difference.amount = b.mean - a.mean;
    difference.interval = {b.mean - a.mean - margin, b.mean - a.mean + margin};
    return difference;
  }
  // The margin is on the logarithm of the ratio, so that no interval passes a loss of 100%.
  const double ratio = b.mean / a.mean;
  difference.amount = 100 * (ratio - 1);
  difference.interval = {100 * (ratio * std::exp(-margin) - 1),
                         std::isfinite(margin) ? 100 * (ratio * std::exp(margin) - 1) : margin};
  return difference;
}

Finding finding_of(double amount, const Interval& interval, int better, double tolerance) {
  constexpr double rounding = 1e-9;  // From 0.95 to 0.94 is within 0.01, however it was read.
  tolerance += rounding;
  if ((interval.low > 0 || interval.high < 0) && std::abs(amount) > tolerance)
    return (amount > 0) == (better > 0) ? Finding::better : Finding::worse;
  return interval.low >= -tolerance && interval.high <= tolerance ? Finding::same : Finding::too_noisy;
}

const char* name_of(Finding finding) {
  return std::array{"same", "too_noisy", "better", "worse"}[static_cast<std::size_t>(finding)];
}

const char* words_for(Finding finding) {
  return finding == Finding::too_noisy ? "too noisy to tell" : name_of(finding);
}

}  // namespace wattmark::report
