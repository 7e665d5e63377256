#include "sweep/search/frontier.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "sweep/search/length.hpp"

namespace wattmark::sweep::search {
namespace {

// Between two points a monotone curve may lie anywhere in the box that they span. This is the side of a
// square as large, with each axis as a share of its greatest value. Speed is taken both by the token and by
// the whole reply, since a queue slows only the latter.
double doubt_between(const Probe& light, const Probe& heavy, const std::vector<const Probe*>& curve) {
  const auto side = [&](auto figure) {
    double greatest = 0;
    for (const Probe* probe : curve) greatest = std::max(greatest, figure(*probe));
    return greatest > 0 ? std::abs(figure(heavy) - figure(light)) / greatest : 0;
  };
  const double throughput = side([](const Probe& probe) { return probe.output_tokens_per_s.value_or(0); });
  const double by_token =
      side([](const Probe& probe) { return probe.interactivity_tokens_per_s.value_or(0); });
  const double by_reply =
      side([](const Probe& probe) { return probe.latency_s > 0 ? 1 / probe.latency_s : 0; });
  return std::sqrt(throughput * std::max(by_token, by_reply));
}

}  // namespace

Decision climb_to_saturation(const Goal& goal, Probes probes) {
  std::map<double, double> served;  // By Little's law, which a short run's drain does not upset.
  for (const Probe& probe : probes) {
    if (probe.is_clean() && probe.role == Role::scout) served[probe.load] = probe.load / probe.latency_s;
  }
  if (served.empty()) return step_at(goal, probes, Role::scout, goal.first_load());
  const auto [top, rate] = *served.rbegin();
  constexpr double least_gain = 1.25;
  if (const auto above = served.upper_bound(top / 4);
      above != served.begin() && rate < least_gain * std::prev(above)->second) {
    return Outcome{.status = Status::traced, .best = tidy_load(goal, top / 2)};
  }
  if (top >= goal.top_load()) return Outcome{.status = Status::traced, .best = top};
  return step_at(goal, probes, Role::scout, std::min(2 * top, goal.top_load()));
}

std::vector<const Probe*> curve_of(Probes probes, double top) {
  std::map<double, const Probe*> by_load;
  for (const Probe& probe : probes) {
    if (probe.is_clean() && probe.role != Role::scout && !probe.capacity && probe.completed > 0 &&
        probe.load <= top)
      by_load[probe.load] = &probe;
  }
  std::vector<const Probe*> curve;
  curve.reserve(by_load.size());
  for (const auto& [load, probe] : by_load) curve.push_back(probe);
  return curve;
}

std::optional<Step> next_on_frontier(const Goal& goal, Probes probes, double top) {
  const auto is_added = [](const Probe& probe) { return probe.role == Role::curve && probe.is_clean(); };
  if (std::ranges::count_if(probes, is_added) >= std::int64_t{goal.frontier_points}) return std::nullopt;
  const auto is_measured = [&](double load) {
    return std::ranges::any_of(probes, [&](const Probe& probe) {
      return probe.load == load && probe.role != Role::scout && probe.is_clean();
    });
  };
  const double bottom = std::min(top, goal.is_open() ? tidy_load(goal, top / 10) : goal.first_load());
  for (const double end : {top, bottom}) {
    if (!is_measured(end)) return step_at(goal, probes, Role::curve, end);
  }

  const std::vector<const Probe*> curve = curve_of(probes, top);
  std::optional<double> next;
  double widest = goal.precision;
  for (std::size_t at = 1; at < curve.size(); ++at) {
    const Probe &light = *curve[at - 1], &heavy = *curve[at];
    const double load = tidy_load(goal, std::sqrt(light.load * heavy.load));
    const double doubt = doubt_between(light, heavy, curve);
    if (doubt <= widest || heavy.load <= light.load * (1 + goal.precision) || is_measured(load)) continue;
    widest = doubt;
    next = load;
  }
  return next ? std::optional(step_at(goal, probes, Role::curve, *next)) : std::nullopt;
}

}  // namespace wattmark::sweep::search
