#include "base/intervals.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <vector>

#include "base/random.hpp"

namespace wattmark {
namespace {

// Standard normal values, each correlated with the one before.
std::vector<double> correlated_values(Random& random, std::size_t count, double correlation) {
  std::vector<double> values{random.normal(0, 1)};
  while (values.size() < count)
    values.push_back(correlation * values.back() +
                     random.normal(0, std::sqrt(1 - correlation * correlation)));
  return values;
}

TEST(Intervals, StudentLimitsAreThoseOfTheTables) {
  EXPECT_NEAR(student_limit(0.025, 1), 12.7062, 1e-4);
  EXPECT_NEAR(student_limit(0.025, 4), 2.7764, 1e-4);
  EXPECT_NEAR(student_limit(0.995, 8), -3.3554, 1e-4);
  EXPECT_NEAR(student_limit(0.025, std::numeric_limits<double>::infinity()), 1.9600, 1e-4);
}

TEST(Intervals, RepeatsGiveStudentsIntervalAndOneRunGivesNone) {
  const Interval interval = mean_of_repeats(std::vector<double>{98, 99, 100, 101, 102}).value().interval();
  EXPECT_NEAR(interval.low, 98.0368, 1e-4);
  EXPECT_NEAR(interval.high, 101.9632, 1e-4);
  EXPECT_FALSE(mean_of_repeats(std::vector<double>{100}));
  EXPECT_FALSE(mean_in_run(std::vector<double>{1, 2, 3, 4}));
}

TEST(Intervals, TheyCoverTheTruthInCorrelatedRunsWhereIndependenceWouldNot) {
  constexpr int trials = 200;
  Random random(1);
  int mean = 0, median = 0, share = 0, naive = 0;
  const auto covers = [](const Interval& interval, double truth) {
    return interval.low <= truth && truth <= interval.high ? 1 : 0;
  };
  for (int trial = 0; trial < trials; ++trial) {
    const std::vector<double> values = correlated_values(random, 600, 0.9);
    mean += covers(mean_in_run(values).value().interval(), 0);
    median += covers(percentile_in_run(values, 50).value(), 0);
    share += covers(share_above_in_run(values, 0.6745).value(), 0.25);
    naive += covers(mean_of_repeats(values).value().interval(), 0);
  }
  for (const int covered : {mean, median, share}) EXPECT_GE(covered, 0.92 * trials);
  EXPECT_LT(naive, 0.5 * trials);
}

TEST(Intervals, AShortRunCannotBoundItsTail) {
  Random random(2);
  const Interval few = percentile_in_run(correlated_values(random, 71, 0), 99).value();
  EXPECT_TRUE(std::isfinite(few.low));
  EXPECT_FALSE(std::isfinite(few.high));
  EXPECT_NEAR(percentile_in_run(correlated_values(random, 5000, 0), 99).value().high, 2.45, 0.2);
  // The rule of three, two-sided.
  EXPECT_NEAR(share_above_in_run(std::vector<double>(100, 1), 2).value().high, 0.0362, 1e-4);
}

}  // namespace
}  // namespace wattmark
