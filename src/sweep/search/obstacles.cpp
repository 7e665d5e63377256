#include "sweep/search/obstacles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sweep/search/length.hpp"

namespace wattmark::sweep::search {
namespace {

Outcome ended_by(const Goal& goal, const Probe& probe) {
  Status status = Status::server_failed;
  if (probe.obstacle == Obstacle::client_bound) status = Status::client_saturated;
  if (probe.obstacle == Obstacle::figure_absent) status = Status::figure_absent;
  if (probe.obstacle == Obstacle::invalid) status = Status::invalid_probe;
  if (probe.obstacle == Obstacle::token_cap) status = Status::token_cap;
  if (probe.obstacle == Obstacle::interrupted) status = Status::interrupted;
  return {.status = status, .cause = fmt::format("at {}, {}", goal.label_of(probe.load), probe.problem)};
}

// One stall of a busy machine should not end a search.
bool has_lasted(Probes probes, std::size_t last) {
  const Probe& probe = probes[last];
  const std::size_t tries = probe.obstacle == Obstacle::client_bound ? 3 : 2;
  return last + 1 >= tries &&
         std::ranges::all_of(probes.subspan(last + 1 - tries, tries),
                             [&](const Probe& one) { return !one.is_clean() && one.load == probe.load; });
}

// Refusals mark a limit only if the server still takes the loads that it took before.
bool has_stopped_serving(const Goal& goal, Probes probes) {
  const Probe& last = probes.back();
  if (last.failed == 0 || last.obstacle == Obstacle::client_bound || 2 * last.failed < last.completed)
    return false;
  const auto was_served = [&](const Probe& one) {
    return one.load >= last.load && one.is_clean() && one.failed == 0 && one.margin() <= 0 &&
           (last.completed == 0 || (one.role == Role::trial && last.role == Role::scout));
  };
  if (std::ranges::any_of(probes, was_served)) return true;
  const bool never_served = std::ranges::all_of(probes, [](const Probe& one) { return one.completed == 0; });
  return never_served && (probes.size() > 2 || (!goal.is_open() && last.load == 1));
}

}  // namespace

std::optional<Decision> after_obstacle(const Goal& goal, Probes probes) {
  if (probes.empty()) return std::nullopt;
  const Probe& last = probes.back();
  if (last.obstacle >= Obstacle::server_lost || has_stopped_serving(goal, probes))
    return ended_by(goal, last);
  if (last.is_clean()) return std::nullopt;
  if (!has_lasted(probes, probes.size() - 1)) return step_at(goal, probes, last.role, last.load);
  if (last.obstacle == Obstacle::figure_absent) return ended_by(goal, last);
  return std::nullopt;
}

Decision keep_below_obstacles(const Goal& goal, Probes probes, const Step& step) {
  const Probe* barred = nullptr;
  for (std::size_t at = 0; at < probes.size(); ++at) {
    if (has_lasted(probes, at) && (barred == nullptr || probes[at].load <= barred->load))
      barred = &probes[at];
  }
  if (barred == nullptr || step.load < barred->load) return step;

  double passed = 0;
  for (const Probe& probe : probes) {
    if (probe.is_clean() && probe.load < barred->load) passed = std::max(passed, probe.load);
  }
  const double load = tidy_load(goal, passed > 0 ? std::sqrt(passed * barred->load) : barred->load / 4);
  constexpr double near_enough = 1.3;
  const bool hopeless = passed == 0 && barred->load < goal.first_load() / 10;
  if (step.role == Role::curve || hopeless || barred->load <= near_enough * passed || load <= passed ||
      load >= barred->load) {
    return ended_by(goal, *barred);
  }
  return step_at(goal, probes, step.role, load);
}

}  // namespace wattmark::sweep::search
