#include "sweep/search/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/intervals.hpp"

namespace wattmark::sweep::search {
namespace {

// A scout is not just a noisy trial: it starts cold and ends early.
constexpr double scout_scatter = 0.12;
// Standard errors between a margin and 0 that leave no doubt.
constexpr double sure_errors = 2;

std::optional<Estimate> across(const Level& level, std::size_t limit) {
  std::vector<double> margins;
  margins.reserve(level.probes.size());
  for (const Probe* probe : level.probes) margins.push_back(probe->readings[limit].margin);
  return mean_of_repeats(margins);
}

// What repeated trials differ by, beyond what each could see within itself.
double scatter_between_runs(const Goal& goal, const std::vector<Level>& levels) {
  constexpr double weight_of_usual = 2;
  double squares = weight_of_usual * usual_scatter * usual_scatter, freedom = 0;
  for (const Level& level : levels) {
    if (!level.tried || level.probes.size() < 2 || goal.limits.empty()) continue;
    const std::vector<Reading>& first = level.probes.front()->readings;
    const auto nearest = std::ranges::max_element(first, {}, &Reading::margin);
    const Estimate mean = across(level, static_cast<std::size_t>(nearest - first.begin())).value();
    const double variance = mean.error * mean.error * (mean.freedom + 1);
    squares += mean.freedom * std::max(0.0, variance - nearest->error * nearest->error);
    freedom += mean.freedom;
  }
  return (freedom == 0 ? 2 : 1) * std::sqrt(squares / (weight_of_usual + freedom));
}

}  // namespace

Evidence::Evidence(const Goal& goal, Probes probes) {
  std::map<double, Level> by_load;
  double served = 0, length = 0;
  for (const Probe& probe : probes) {
    if (!probe.is_clean() || probe.role == Role::curve || probe.load > goal.top_load()) continue;
    const bool trial = probe.role == Role::trial;
    (trial ? trials : scouts).push_back(&probe);
    Level& level = by_load[probe.load];
    if (trial && !level.tried) level = {.tried = true};
    if (trial == level.tried) level.probes.push_back(&probe);
    level.load = probe.load;
    if (!trial || !probe.capacity) continue;
    served += probe.length * *probe.capacity;
    length += probe.length;
  }
  if (length > 0) capacity = served / length;
  for (auto& [load, level] : by_load) levels.push_back(std::move(level));
  const double scatter = scatter_between_runs(goal, levels);
  for (Level& level : levels) weigh(goal, level.tried ? scatter : scout_scatter, level);
}

double Evidence::queue_margin(const Probe& probe, double rate) const {
  if (!capacity || probe.role == Role::scout) return probe.capacity ? 1 : -1;
  constexpr double steepness = 10;  // About that of a latency near its knee.
  return std::clamp(steepness * std::log(rate / *capacity), -1.0, 1.0);
}

double Evidence::margin_of(const Probe& probe) const {
  double worst = queue_margin(probe, probe.offered.value_or(probe.load));
  for (const Reading& reading : probe.readings) {
    if (!reading.too_light) worst = std::max(worst, reading.margin);
  }
  return worst;
}

void Evidence::weigh(const Goal& goal, double scatter, Level& level) const {
  const auto count = static_cast<double>(level.probes.size());
  const bool grew =
      std::ranges::any_of(level.probes, [](const Probe* probe) { return probe->capacity.has_value(); });
  level.margin = std::max(queue_margin(*level.probes.back(), level.load), grew ? 1e-9 : -1);
  level.surely_holds = level.margin <= 0;
  level.surely_breaks = grew;
  for (std::size_t limit = 0; limit < goal.limits.size(); ++limit) {
    double margin = 0, variance = 0, length = 0;
    bool too_light = true, always_broken = true;
    for (const Probe* probe : level.probes) {
      const Reading& reading = probe->readings[limit];
      margin += probe->length * reading.margin;
      length += probe->length;
      variance += reading.error * reading.error / count;
      too_light = too_light && (reading.too_light || reading.margin <= 0);
      always_broken = always_broken && reading.margin > 0;
    }
    margin /= length;
    if (too_light && margin > 0) {
      level.too_light = true;
      continue;
    }
    double error = std::sqrt(variance / count);
    // An opening burst looks like chance within a run, yet comes again in every one.
    if (const auto mean = across(level, limit))
      error = std::min(error, mean->error * (1 + 2 / mean->freedom));
    error = std::hypot(error, scatter / std::sqrt(level.tried ? count : 1));
    level.surely_holds = level.surely_holds && margin < -sure_errors * error;
    level.surely_breaks =
        level.surely_breaks || (margin > sure_errors * error && (level.tried || always_broken));
    if (margin < level.margin) continue;
    level.margin = margin;
    level.worst = limit;
  }
}

}  // namespace wattmark::sweep::search
