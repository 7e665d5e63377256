#pragma once

#include <optional>

#include "power/estimate.hpp"
#include "power/meter_log.hpp"
#include "telemetry/power_curve.hpp"

// The highest power that was seen. A sensor or meter misses whatever is shorter than its interval.
namespace wattmark::power {

struct PeakEstimate {
  double facility_per_gpu_w = 0;
  std::optional<double> high_facility_per_gpu_w;  // At the wasteful end of the model's band.
};

// The model at the instant when the point's GPUs together drew the most. Every host's boards are taken to
// rise alike, and all else to stay at its mean. `mean` is estimate() of the point.
Derived<PeakEstimate> estimate_at_peak(const records::Point& point, const Estimate& mean,
                                       const records::Catalog& catalog);

struct MeterPeak {
  double watts = 0;  // Of all feeds at one instant; of a counter, over one interval.
  WallTime at;
  Duration longest_gap{};
};

Derived<MeterPeak> peak_of(const MeterLog& log, telemetry::Window window);

}  // namespace wattmark::power
