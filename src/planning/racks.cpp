#include "planning/racks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "planning/cost.hpp"
#include "planning/likeness.hpp"
#include "planning/profit.hpp"

namespace wattmark::planning {
namespace {

// A count from GPUs that were mostly idle, or that are known to draw far more, would overload the site.
constexpr double light_share = 0.5, most_hotter = 1.1;

using Witnesses = std::vector<const store::StoredPoint*>;

// Superseded points count too: what hardware drew once, it can draw again.
Witnesses witnesses_in(Points points, const Selection& selection) {
  Witnesses found;
  for (const store::StoredPoint& point : points) {
    const bool in_time =
        selection.dates.empty() || by_end_of(date_of(point), std::ranges::max(selection.dates));
    const bool in_runs = selection.runs.empty() || std::ranges::any_of(selection.runs, [&](const auto& run) {
                           return names_run(run, point.run);
                         });
    if (point.summary.verdict.valid && !point.run.unofficial && in_time && in_runs && selection.admits(point))
      found.push_back(&point);
  }
  const auto simulated = [](const store::StoredPoint* point) { return point->deployment.simulated; };
  if (!std::ranges::all_of(found, simulated)) std::erase_if(found, simulated);
  return found;
}

// Per GPU, by the sensors alone.
std::optional<double> board_watts(const records::Point& point, RackBasis basis) {
  const auto& power = point.summary.power;
  if (!power || power->power_valid != true) return std::nullopt;
  if (basis == RackBasis::modelled || !(power->peak_total_gpu_power_w > 0.0) ||
      !(power->avg_total_gpu_power_w > 0.0) || !power->avg_power_w)
    return power->avg_power_w;
  return *power->avg_power_w * *power->peak_total_gpu_power_w / *power->avg_total_gpu_power_w;
}

class RackCounter {
 public:
  RackCounter(const records::Hardware& hardware, const records::Catalog& catalog, const RacksQuery& query)
      : hardware_(hardware),
        catalog_(catalog),
        query_(query),
        housing_(housing_of(hardware.key, catalog, query.gpus_per_rack)) {}

  RackCount count(Witnesses points) const {
    std::erase_if(points, [&](const store::StoredPoint* point) {
      return !equal_ignoring_case(point->deployment.hardware, hardware_.key);
    });
    RackCount result{
        &hardware_,
        housing_,
        {provisioned(), hungriest(points, RackBasis::modelled), hungriest(points, RackBasis::observed_peak)}};
    if (query_.meter) result.fits.push_back(metered(*query_.meter));
    return result;
  }

 private:
  struct Draw {
    double kw = 0;
    std::optional<double> high_kw;
    double pue = 1;
    bool outside_validated_workload = false;
  };

  RackFit filled(RackBasis basis, double kw_per_gpu, std::optional<double> high_kw = std::nullopt) const {
    const double budget_kw = query_.budget_w / 1000;
    RackFit fit{.basis = basis, .kw_per_gpu = kw_per_gpu};
    std::uint64_t gpus = whole_within(budget_kw, kw_per_gpu);
    if (housing_.gpus_per_host && !housing_.rack_scale) fit.hosts = gpus / *housing_.gpus_per_host;
    if (const auto per_rack = housing_.gpus_per_rack) {
      fit.kw_per_rack = kw_per_gpu * *per_rack;
      fit.racks = gpus / *per_rack;
      gpus = *fit.racks * *per_rack;
      if (high_kw) fit.fewest_racks = whole_within(budget_kw, *high_kw) / *per_rack;
    }
    fit.gpus = gpus;
    fit.used_kw = static_cast<double>(gpus) * kw_per_gpu;
    fit.left_kw = std::max(0.0, budget_kw - *fit.used_kw);
    return fit;
  }

  RackFit provisioned() const {
    if (hardware_.all_in_kw) return filled(RackBasis::provisioned, *hardware_.all_in_kw);
    return {RackBasis::provisioned, "no-power",
            fmt::format("the price table {} has no all-in power for it", catalog_.price_table)};
  }

  power::Derived<Draw> draw_of(const records::Point& point, RackBasis basis) const {
    const auto modelled = estimate_full_hosts(point, catalog_, query_.model);
    if (const auto* refusal = std::get_if<power::Refusal>(&modelled)) return *refusal;
    const auto& mean = std::get<power::Estimate>(modelled);
    Draw draw{planned_kw(mean.totals, catalog_), std::nullopt, mean.pue, mean.outside_validated_workload};
    if (basis == RackBasis::modelled) {
      if (mean.band) draw.high_kw = planned_kw(mean.band->high, catalog_);
      return draw;
    }
    const auto at_peak = power::estimate_at_peak(point, mean, catalog_);
    if (const auto* refusal = std::get_if<power::Refusal>(&at_peak)) return *refusal;
    const auto& peak = std::get<power::PeakEstimate>(at_peak);
    draw.kw = peak.facility_per_gpu_w / 1000;
    if (peak.high_facility_per_gpu_w) draw.high_kw = *peak.high_facility_per_gpu_w / 1000;
    return draw;
  }

  static RackFit refused(RackBasis basis, const store::StoredPoint& point, const power::Refusal& refusal) {
    return {basis, std::string(name_of(refusal.reason)),
            fmt::format("point {}: {}", point.id, refusal.detail)};
  }

  RackFit hungriest(const Witnesses& points, RackBasis basis) const {
    if (!housing_.gpus_per_host) return {basis, "hardware", "the power model has no profile for it"};
    if (points.empty()) return {basis, "no-points", "no stored point of this hardware is valid and official"};
    RackFit without{basis, "telemetry", "none of its points has valid power"};
    const store::StoredPoint *top = nullptr, *hottest_refused = nullptr;
    Draw most;
    std::size_t usable = 0;
    for (const store::StoredPoint* point : points) {
      if (!board_watts(*point, basis)) continue;
      const power::Derived<Draw> draw = draw_of(*point, basis);
      if (const auto* refusal = std::get_if<power::Refusal>(&draw)) {
        // To pass over an overload would be to pass over the highest.
        if (refusal->reason == power::Reason::model_domain) return refused(basis, *point, *refusal);
        if (hottest_refused != nullptr && board_watts(*point, basis) <= board_watts(*hottest_refused, basis))
          continue;
        hottest_refused = point;
        without = refused(basis, *point, *refusal);
        continue;
      }
      ++usable;
      if (std::get<Draw>(draw).kw <= most.kw) continue;
      most = std::get<Draw>(draw);
      top = point;
    }
    if (top == nullptr) return without;

    const double board_w = board_watts(*top, basis).value_or(0);
    const double refused_w =
        hottest_refused != nullptr ? board_watts(*hottest_refused, basis).value_or(0) : 0;
    if (refused_w > most_hotter * board_w) {
      return {basis, "hotter-point",
              fmt::format("a GPU drew {:.0f} W in a point that gives no figure, and at most {:.0f} W in "
                          "those that do; {}",
                          refused_w, board_w, without.detail)};
    }
    if (hardware_.tdp_w && board_w < light_share * *hardware_.tdp_w) {
      return {
          basis, "light-load",
          fmt::format(
              "the busiest point, {}, drew {:.0f} W a GPU, under half its rating; measure at a heavier load",
              top->id, board_w)};
    }

    RackFit fit = filled(basis, most.kw, most.high_kw);
    fit.pue = most.pue;
    if (basis == RackBasis::modelled) fit.reserve = catalog_.power_model.planning_reserve;
    fit.point = top;
    fit.points = usable;
    fit.gpu_board_w = board_w;
    fit.outside_validated_workload = most.outside_validated_workload;
    if (refused_w > board_w) fit.hotter_point = hottest_refused;
    return fit;
  }

  RackFit metered(const SiteMeter& meter) const {
    constexpr RackBasis basis = RackBasis::metered_peak;
    if (const auto* refusal = std::get_if<power::Refusal>(&meter.peak))
      return {basis, std::string(name_of(refusal->reason)), refusal->detail};
    // A tray has no supplies of its own, and a meter on part of a host would count all its other loads.
    const std::uint32_t whole =
        (housing_.rack_scale ? housing_.gpus_per_rack : housing_.gpus_per_host).value_or(1);
    if (meter.gpus % whole != 0) {
      throw InputError(fmt::format("a meter cannot feed just {} GPUs of {}", meter.gpus, hardware_.key),
                       fmt::format("it sees whole {}: give a multiple of {}",
                                   housing_.rack_scale ? "racks" : "chassis", whole));
    }
    std::optional<double> pue;
    if (meter.boundary == power::MeterBoundary::ac) {
      const records::PowerModel& model = catalog_.power_model;
      if (!query_.model.pue && !housing_.gpus_per_host)
        return {basis, "no-pue", "the meter leaves out the cooling, and this hardware has no usual PUE"};
      pue = query_.model.pue.value_or(housing_.rack_scale ? model.rack_pue : model.chassis_pue);
    }
    const double kw = std::get<power::MeterPeak>(meter.peak).watts * pue.value_or(1) / meter.gpus / 1000;
    if (hardware_.all_in_kw && kw < light_share * *hardware_.all_in_kw) {
      return {
          basis, "light-load",
          fmt::format(
              "it comes to {:.3f} kW a GPU, under half of what is provisioned; check --meter-gpus, or meter "
              "a heavier load",
              kw)};
    }
    RackFit fit = filled(basis, kw);
    fit.pue = pue;
    return fit;
  }

  const records::Hardware& hardware_;
  const records::Catalog& catalog_;
  const RacksQuery& query_;
  Housing housing_;
};

void require_listed_hardware(const std::vector<std::string>& globs, const records::Catalog& catalog) {
  std::vector<std::string> keys;
  keys.reserve(catalog.hardware.size());
  for (const records::Hardware& hardware : catalog.hardware) keys.push_back(hardware.key);
  for (const std::string& glob : globs) {
    if (std::ranges::any_of(keys, [&](const std::string& key) { return any_glob_matches({glob}, key); }))
      continue;
    throw InputError(
        fmt::format("there are no figures for hardware '{}'", printable(glob, 60)),
        fmt::format("give one of {}, or add it with --hardware-file", printable(joined(keys, ", "))));
  }
}

}  // namespace

power::Derived<power::Estimate> estimate_full_hosts(const records::Point& point,
                                                    const records::Catalog& catalog,
                                                    const power::Options& options) {
  power::Derived<power::Estimate> modelled = power::estimate(point, catalog, options);
  const auto* estimate = std::get_if<power::Estimate>(&modelled);
  if (estimate == nullptr || !estimate->extrapolated) return modelled;
  return power::Refusal{power::Reason::topology,
                        fmt::format("its {} GPUs fill only part of a host", estimate->gpus)};
}

std::vector<RackCount> count_racks(Points points, const Selection& selection, const records::Catalog& catalog,
                                   const RacksQuery& query) {
  require_positive("the power budget", query.budget_w);
  require_listed_hardware(selection.hardware, catalog);
  const Witnesses witnesses = witnesses_in(points, selection);
  std::vector<RackCount> counts;
  for (const records::Hardware& hardware : catalog.hardware) {
    if (any_glob_matches(selection.hardware, hardware.key))
      counts.push_back(RackCounter(hardware, catalog, query).count(witnesses));
  }
  if (query.meter && counts.size() != 1)
    throw InputError("a meter's readings are of one kind of hardware", "name it with one --hardware");
  return counts;
}

}  // namespace wattmark::planning
