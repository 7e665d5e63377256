#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "base/intervals.hpp"
#include "report/regression.hpp"

// The change in one figure between two sets of results, and what can be said of it.
namespace wattmark::report {

// With fewer results on both sides together, they say too little of their own noise.
constexpr std::size_t results_that_show_noise = 4;

// What is known of the noise apart from the results' own scatter. Each is a standard deviation: as a share of
// the figure if it changes in percent, else in its unit.
struct OtherNoise {
  double assumed = 0;  // Of one result, from run to run.
  // Of the change, from the noise within its runs. It is asked for only if the results are too few.
  std::function<double()> within_runs;
  // Of the change in a share, from its being counted on so many items.
  std::optional<double> items;
  // How many questions a score is of. If no answer differs, `items` is 0, yet a rare loss is not ruled out.
  std::optional<double> questions;
};

enum class NoiseFrom : std::uint8_t { repeats, items, assumed };

struct Difference {
  double baseline = 0, value = 0;  // The means.
  std::optional<double> amount;    // Empty for a percentage of nothing.
  Interval interval;
  double confidence = usual_confidence;
  NoiseFrom noise = NoiseFrom::repeats;
};

// Neither side may be empty. Each end of the interval is wrong with the chance `tail`.
Difference difference_between(std::span<const double> before, std::span<const double> after, ChangeIn unit,
                              const OtherNoise& other, double tail);

// In rising order of what decides a verdict on several.
enum class Finding : std::uint8_t { same, too_noisy, better, worse };

// Better or worse: noise cannot explain it, and it is past the tolerance. Same: the whole interval is within
// the tolerance. `better` is the sign of a change for the better.
Finding finding_of(double amount, const Interval& interval, int better, double tolerance);

// "too_noisy", and "too noisy to tell".
const char* name_of(Finding finding);
const char* words_for(Finding finding);

}  // namespace wattmark::report
