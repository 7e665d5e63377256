#include "power/peak.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "power/admission.hpp"

namespace wattmark::power {
namespace {

// An energy counter as watts: each interval's mean, held from just after its start to its end.
Derived<records::DeviceLog> counter_as_watts(const MeterFeed& feed, telemetry::Window window) {
  const std::vector<WallTime>& times = feed.samples.times;
  const std::vector<double>& joules = feed.samples.readings.at(records::reading::power_w);
  records::DeviceLog steps;
  std::vector<double>& watts = steps.readings[records::reading::power_w];
  for (std::size_t i = 1; i < times.size(); ++i) {
    if (times[i] <= window.start || times[i - 1] >= window.end) continue;
    if (joules[i] < joules[i - 1]) {
      return Refusal{Reason::meter, fmt::format("'{}' falls at {}: the counter was reset",
                                                printable(feed.name, 80), iso_utc(times[i]))};
    }
    steps.times.insert(steps.times.end(), {times[i - 1] + Duration(steps.times.empty() ? 0 : 1), times[i]});
    watts.insert(watts.end(), 2, (joules[i] - joules[i - 1]) / to_seconds(times[i] - times[i - 1]));
  }
  return steps;
}

}  // namespace

Derived<PeakEstimate> estimate_at_peak(const records::Point& point, const Estimate& mean,
                                       const records::Catalog& catalog) {
  const records::MeasuredPower& power = point.summary.power.value();
  if (!is_positive(power.peak_total_gpu_power_w))
    return Refusal{Reason::telemetry, "its source gave mean power and no peak"};
  const double mean_w = power.avg_total_gpu_power_w.value(), peak_w = *power.peak_total_gpu_power_w;
  if (peak_w < mean_w && !agree_over(peak_w, mean_w, mean.gpus))
    return Refusal{Reason::telemetry, fmt::format("its peak of {} W is below its mean", peak_w)};

  PeakEstimate peak{.high_facility_per_gpu_w = 0};
  const auto runs = static_cast<double>(mean.runs.size());
  for (const ModelRun& run : mean.runs) {
    UnitInput input = run.input;
    if (input.basis == MeasuredBasis::module) {
      // A module's sensor sits before the regulators, which lose their share of the rise too.
      const double loss = catalog.power_model.racks.at(mean.provenance.profile).regulator_loss_fraction;
      *input.module_w += (peak_w - mean_w) / static_cast<double>(mean.units.size()) / (1 - loss);
    } else {
      *input.gpu_w *= peak_w / mean_w;
    }
    const Derived<Estimate> modelled = estimate(mean.provenance.profile, input, catalog, mean.pue);
    if (const auto* refusal = std::get_if<Refusal>(&modelled)) return *refusal;
    const auto& whole = std::get<Estimate>(modelled);
    peak.facility_per_gpu_w += whole.totals.facility_per_gpu_w / runs;
    if (whole.band && peak.high_facility_per_gpu_w) {
      *peak.high_facility_per_gpu_w += whole.band->high.facility_per_gpu_w / runs;
    } else {
      peak.high_facility_per_gpu_w.reset();
    }
  }
  return peak;
}

Derived<MeterPeak> peak_of(const MeterLog& log, telemetry::Window window) {
  if (window.end <= window.start)
    return Refusal{Reason::meter, "the window is empty, or the feeds have no time in common"};
  MeterPeak peak;
  std::vector<std::vector<telemetry::Knot>> curves;
  for (const MeterFeed& feed : log.feeds) {
    Derived<records::DeviceLog> steps = records::DeviceLog();
    if (feed.counter) steps = counter_as_watts(feed, window);
    if (const auto* refusal = std::get_if<Refusal>(&steps)) return *refusal;
    const std::vector<WallTime>& times = feed.samples.times;
    telemetry::Coverage coverage =
        telemetry::coverage_of(feed.counter ? std::get<records::DeviceLog>(steps) : feed.samples, window,
                               times.back() - times.front());
    if (coverage.curve.empty()) {
      return Refusal{Reason::meter,
                     fmt::format("'{}' runs from {} to {} and does not cover {} to {}",
                                 printable(feed.name, 80), iso_utc(times.front()), iso_utc(times.back()),
                                 iso_utc(window.start), iso_utc(window.end))};
    }
    peak.longest_gap = std::max(peak.longest_gap, coverage.max_gap.value_or(Duration()));
    curves.push_back(std::move(coverage.curve));
  }
  const std::vector<std::span<const telemetry::Knot>> views(curves.begin(), curves.end());
  for (const telemetry::Knot& knot : telemetry::summed(views)) {
    if (knot.watts <= peak.watts) continue;
    peak.watts = knot.watts;
    peak.at = knot.time;
  }
  if (peak.watts < 1) return Refusal{Reason::meter, "the meter shows no power in the window"};
  return peak;
}

}  // namespace wattmark::power
