#include "base/intervals.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <vector>

#include "base/statistics.hpp"

namespace wattmark {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();
constexpr std::size_t fewest_batches = 5, most_batches = 20;

// Only this one function of Boost is used, since its inverses are slow to compile.
double beta_share(double a, double b, double x) {
  using namespace boost::math::policies;
  return boost::math::ibeta(a, b, x, policy<promote_double<false>>());
}

// Where `is_past` turns true, between the two.
template <class IsPast>
double turning_point(double low, double high, const IsPast& is_past) {
  for (int step = 0; step < 48; ++step) {
    const double middle = std::midpoint(low, high);
    (is_past(middle) ? high : low) = middle;
  }
  return std::midpoint(low, high);
}

double plain_mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

struct ShareAbove {
  double share, worth;  // `worth` independent values would pin the share down as well as the run does.
};

// After Korn and Graubard (1998).
ShareAbove share_and_worth(std::span<const double> in_order, double limit, double tail) {
  std::vector<double> above(in_order.size());
  std::ranges::transform(in_order, above.begin(), [&](double value) { return value > limit ? 1.0 : 0.0; });
  const Estimate share = mean_in_run(above).value();
  const auto count = static_cast<double>(in_order.size());
  if (share.error == 0) return {share.value, count};
  const double error = share.error * student_limit(tail, share.freedom) / student_limit(tail, unbounded);
  return {share.value, std::clamp(share.value * (1 - share.value) / (error * error), 1.0, count)};
}

}  // namespace

double student_limit(double upper_tail, double freedom) {
  if (upper_tail > 0.5) return -student_limit(1 - upper_tail, freedom);
  const auto tail_beyond = [&](double t) {
    if (freedom > 1e6) return std::erfc(t / std::sqrt(2.0)) / 2;
    return beta_share(freedom / 2, 0.5, freedom / (freedom + t * t)) / 2;
  };
  return std::exp(
      turning_point(-30, 30, [&](double log_t) { return tail_beyond(std::exp(log_t)) < upper_tail; }));
}

Interval Estimate::interval(double confidence) const {
  const double margin = error * student_limit((1 - confidence) / 2, freedom);
  return {value - margin, value + margin};
}

std::optional<Estimate> mean_of_repeats(std::span<const double> values) {
  if (values.size() < 2) return std::nullopt;
  const auto count = static_cast<double>(values.size());
  const double mean = plain_mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return Estimate{mean, std::sqrt(squares / (count - 1) / count), count - 1};
}

std::optional<Estimate> mean_in_run(std::span<const double> in_order) {
  std::optional<Estimate> widest;
  const double mean = in_order.empty() ? 0 : plain_mean(in_order);
  for (std::size_t batches = fewest_batches; batches <= std::min(most_batches, in_order.size());
       batches *= 2) {
    std::vector<double> means(batches);
    for (std::size_t batch = 0; batch < batches; ++batch) {
      const std::size_t from = batch * in_order.size() / batches;
      means[batch] = plain_mean(in_order.subspan(from, (batch + 1) * in_order.size() / batches - from));
    }
    Estimate estimate = mean_of_repeats(means).value();
    estimate.value = mean;
    if (!widest || estimate.interval().high > widest->interval().high) widest = estimate;
  }
  return widest;
}

std::optional<Interval> percentile_in_run(std::span<const double> in_order, double percent,
                                          double confidence) {
  if (in_order.size() < fewest_batches) return std::nullopt;
  std::vector<double> sorted(in_order.begin(), in_order.end());
  std::ranges::sort(sorted);
  const double tail = (1 - confidence) / 2;
  const double worth = share_and_worth(in_order, percentile(sorted, percent), tail).worth;
  // That the value of this rank, counted from 1, lies below the true percentile.
  const auto chance_below = [&](double rank) { return beta_share(rank, worth - rank + 1, percent / 100); };
  const auto value_with = [&](double chance) {
    if (chance_below(1) < chance) return -unbounded;
    if (chance_below(worth) > chance) return unbounded;
    const double rank = turning_point(1, worth, [&](double at) { return chance_below(at) < chance; });
    return percentile(sorted, worth > 1 ? 100 * (rank - 1) / (worth - 1) : percent);
  };
  const double value = percentile(sorted, percent);
  return Interval{std::min(value, value_with(1 - tail)), std::max(value, value_with(tail))};
}

std::optional<Interval> share_above_in_run(std::span<const double> in_order, double limit,
                                           double confidence) {
  if (in_order.size() < fewest_batches) return std::nullopt;
  const double tail = (1 - confidence) / 2;
  const ShareAbove found = share_and_worth(in_order, limit, tail);
  const double above = found.share * found.worth, below = found.worth - above;
  // Clopper and Pearson's limits.
  const auto share_with = [](double a, double b, double chance) {
    return turning_point(0, 1, [&](double share) { return beta_share(a, b, share) > chance; });
  };
  return Interval{above > 0 ? share_with(above, below + 1, tail) : 0,
                  below > 0 ? share_with(above + 1, below, 1 - tail) : 1};
}

}  // namespace wattmark
