#include "power/meter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/counted.hpp"
#include "telemetry/log_time.hpp"

namespace wattmark::power {
namespace {

using telemetry::Window;

struct FeedEnergy {
  double joules = 0;
  std::size_t readings = 0;
};

Derived<FeedEnergy> energy_over(const MeterFeed& feed, Window window) {
  const auto refuse = [&](const std::string& fault) {
    return Refusal{Reason::meter, fmt::format("'{}' {}", feed.name, fault)};
  };
  const std::vector<WallTime>& times = feed.samples.times;
  if (times.front() > window.start || times.back() < window.end) {
    return refuse(fmt::format("runs from {} to {} and does not cover {} to {}; is the time zone right?",
                              iso_utc(times.front()), iso_utc(times.back()), iso_utc(window.start),
                              iso_utc(window.end)));
  }
  const auto first = std::ranges::lower_bound(times, window.start);
  const auto past = std::ranges::upper_bound(times, window.end);
  const auto inside = static_cast<std::size_t>(past - first);
  if (inside < 2)
    return refuse("has fewer than two readings in the window; run for longer, or log more often");

  // The nearest readings at or outside each end.
  const WallTime before = *first == window.start ? *first : first[-1],
                 after = past[-1] == window.end ? past[-1] : *past;
  const telemetry::Coverage coverage =
      telemetry::coverage_of(feed.samples, window, std::max(window.start - before, after - window.end));
  const Duration gap = coverage.max_gap.value();
  if (gap > std::max(3 * feed.usual_gap, (window.end - window.start) / 50)) {
    return refuse(fmt::format("has a gap of {:g} s, and otherwise logs every {:g} s", to_seconds(gap),
                              to_seconds(feed.usual_gap)));
  }
  if (!feed.counter) return FeedEnergy{telemetry::energy_j(coverage.curve), inside};
  if (!std::ranges::is_sorted(coverage.curve, {}, &telemetry::Knot::watts))
    return refuse("falls within the window: the counter was reset");
  return FeedEnergy{coverage.curve.back().watts - coverage.curve.front().watts, inside};
}

// Trays have no supplies of their own, so a meter can only see whole racks.
void add_model_side(MeterCheck& check, const Estimate& estimate, const records::Catalog& catalog) {
  const std::size_t units = estimate.units.size();
  std::size_t copies = 1;
  check.covers = fmt::format("{} chassis", units);
  if (estimate.basis != MeasuredBasis::chassis) {
    const std::size_t trays = catalog.power_model.racks.at(estimate.provenance.profile).compute_trays;
    copies = (units + trays - 1) / trays;
    check.covers = count_and_noun(copies, "whole rack");
    if (units % trays != 0)
      check.covers += fmt::format(", all trays taken to be like the {} measured", units);
  }
  const auto watts_of = [&](const std::vector<ModelRun>& runs) {
    double sum = 0;
    for (const ModelRun& run : runs)
      sum += check.boundary == MeterBoundary::ac ? run.breakdown.ac_w : run.breakdown.facility_w;
    return sum * static_cast<double>(copies);
  };
  check.model_w = watts_of(estimate.runs);
  check.error_w = check.model_w - check.meter_w;
  check.error_pct = 100 * check.error_w / check.meter_w;
  if (!estimate.band) return;
  const double low_w = watts_of(estimate.band->low_runs), high_w = watts_of(estimate.band->high_runs);
  check.model_low_w = low_w;
  check.model_high_w = high_w;
  check.within_band = low_w <= check.meter_w && check.meter_w <= high_w;
}

}  // namespace

std::string_view name_of(MeterBoundary boundary) {
  return boundary == MeterBoundary::ac ? "ac" : "facility";
}

Derived<Window> window_of(const records::Point& point) {
  if (const auto& power = point.summary.power; power && power->window_start_unix && power->window_end_unix) {
    const auto start = telemetry::from_unix(*power->window_start_unix);
    const auto end = telemetry::from_unix(*power->window_end_unix);
    if (start && end && *start < *end) return Window{*start, *end};
  }
  return Refusal{Reason::telemetry, "the point does not say when its power was measured"};
}

Window window_of(const MeterLog& log) {
  Window window{WallTime::min(), WallTime::max()};
  for (const MeterFeed& feed : log.feeds) {
    window.start = std::max(window.start, feed.samples.times.front());
    window.end = std::min(window.end, feed.samples.times.back());
  }
  return window;
}

Derived<MeterCheck> check_against_meter(const Derived<Estimate>& modelled, const records::Catalog& catalog,
                                        const MeterLog& log, MeterBoundary boundary,
                                        const Derived<Window>& window) {
  if (const auto* refusal = std::get_if<Refusal>(&modelled)) return *refusal;
  if (const auto* refusal = std::get_if<Refusal>(&window)) return *refusal;
  const auto& estimate = std::get<Estimate>(modelled);
  if (estimate.simulated)
    return Refusal{Reason::telemetry, "the point is simulated, so it cannot judge the model"};
  if (estimate.extrapolated)
    return Refusal{Reason::topology, "a meter sees whole hosts, and some of their GPUs were not measured"};
  MeterCheck check{.boundary = boundary, .window = std::get<Window>(window)};
  if (check.window.end <= check.window.start)
    return Refusal{Reason::meter, "the window is empty, or the feeds have no time in common"};

  const double seconds = check.window.seconds();
  for (const MeterFeed& feed : log.feeds) {
    const Derived<FeedEnergy> energy = energy_over(feed, check.window);
    if (const auto* refusal = std::get_if<Refusal>(&energy)) return *refusal;
    check.meter_w += std::get<FeedEnergy>(energy).joules / seconds;
    check.readings += std::get<FeedEnergy>(energy).readings;
    if (feed.counter) check.resolution_w = check.resolution_w.value_or(0) + feed.counter_step_j / seconds;
  }
  if (check.meter_w < 1) return Refusal{Reason::meter, "the meter shows no power in the window"};
  add_model_side(check, estimate, catalog);
  return check;
}

MeterErrors summarise(std::span<const MeterCheck> checks) {
  if (checks.empty()) return {};
  double sum = 0, absolute_sum = 0, worst = 0;
  std::size_t within_band = 0;
  for (const MeterCheck& check : checks) {
    sum += check.error_pct;
    absolute_sum += std::abs(check.error_pct);
    if (std::abs(check.error_pct) > std::abs(worst)) worst = check.error_pct;
    if (check.within_band == true) ++within_band;
  }
  const auto count = static_cast<double>(checks.size());
  return {checks.size(), within_band, sum / count, absolute_sum / count, worst};
}

json::object to_json(const Derived<MeterCheck>& check) {
  if (const auto* refusal = std::get_if<Refusal>(&check))
    return {{"status", name_of(refusal->reason)}, {"detail", refusal->detail}};
  const auto& result = std::get<MeterCheck>(check);
  return {{"status", "ok"},
          {"boundary", name_of(result.boundary)},
          {"covers", result.covers},
          {"from", iso_utc(result.window.start)},
          {"to", iso_utc(result.window.end)},
          {"readings", result.readings},
          {"meter_w", result.meter_w},
          {"model_w", result.model_w},
          {"error_w", result.error_w},
          {"error_pct", result.error_pct},
          {"model_low_w", or_null(result.model_low_w)},
          {"model_high_w", or_null(result.model_high_w)},
          {"within_band", or_null(result.within_band)},
          {"resolution_w", or_null(result.resolution_w)}};
}

json::object to_json(const MeterErrors& errors) {
  return {{"compared", errors.compared},
          {"within_band", errors.within_band},
          {"mean_error_pct", or_null(errors.mean_pct)},
          {"mean_absolute_error_pct", or_null(errors.mean_absolute_pct)},
          {"worst_error_pct", or_null(errors.worst_pct)}};
}

}  // namespace wattmark::power
