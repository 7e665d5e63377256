#pragma once

#include <optional>
#include <span>

// How far a measured figure may be from the one that endless measuring would give.
namespace wattmark {

constexpr double usual_confidence = 0.95;

// An end that the data cannot place is infinite.
struct Interval {
  double low = 0, high = 0;
};

struct Estimate {
  double value = 0;
  double error = 0;    // Its standard error.
  double freedom = 0;  // Degrees of freedom of that error; infinite if it is known.

  // Two-sided, by Student's t.
  Interval interval(double confidence = usual_confidence) const;
};

// The t that is exceeded with this probability. With infinite freedom, that of the normal distribution.
double student_limit(double upper_tail, double freedom);

// The mean of independent runs. Empty for fewer than two.
std::optional<Estimate> mean_of_repeats(std::span<const double> values);

// The rest are for the requests of one run, given in the order of sending. Neighbours share a queue and a
// batch, so they are far from independent. The run is cut into 5, 10 and 20 consecutive batches, and the
// cut whose batch means give the widest interval counts. Each is empty for fewer than five values.
//
// One run cannot show what differs from run to run, so these intervals are the least that is in doubt.

std::optional<Estimate> mean_in_run(std::span<const double> in_order);

// Between order statistics, for as many independent values as the run is worth. A p99 has no upper end
// until that is about 370.
std::optional<Interval> percentile_in_run(std::span<const double> in_order, double percent,
                                          double confidence = usual_confidence);

// Of the share, from 0 to 1, of values above `limit`. A p99 is within a limit if at most 0.01 are above it.
std::optional<Interval> share_above_in_run(std::span<const double> in_order, double limit,
                                           double confidence = usual_confidence);

}  // namespace wattmark
