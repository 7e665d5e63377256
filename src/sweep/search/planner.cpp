#include "sweep/search/planner.hpp"

#include <algorithm>

#include "sweep/search/frontier.hpp"
#include "sweep/search/narrowing.hpp"
#include "sweep/search/obstacles.hpp"
#include "sweep/search/scouting.hpp"

namespace wattmark::sweep::search {
namespace {

Decision find_limit(const Goal& goal, Probes probes) {
  const auto used =
      std::ranges::count_if(probes, [](const Probe& probe) { return probe.role != Role::curve; });
  const bool used_up = used >= std::int64_t{goal.max_probes};
  const Evidence evidence(goal, probes);
  if (!evidence.trials.empty()) return narrow(goal, probes, evidence, used_up);
  Decision decision = goal.limits.empty() && !goal.is_open() ? climb_to_saturation(goal, probes)
                                                             : scout(goal, probes, evidence);
  if (used_up && std::holds_alternative<Step>(decision)) return Outcome{.status = Status::unsettled};
  return decision;
}

}  // namespace

Decision decide(const Goal& goal, Probes probes) {
  if (auto decision = after_obstacle(goal, probes)) return *decision;
  // The frontier's points come last, and leave the answer as it was.
  const auto last = std::find_if(probes.rbegin(), probes.rend(),
                                 [](const Probe& probe) { return probe.role != Role::curve; });
  Decision decision = find_limit(goal, probes.first(static_cast<std::size_t>(probes.rend() - last)));
  if (auto* outcome = std::get_if<Outcome>(&decision); outcome != nullptr && goal.frontier && outcome->best) {
    if (const auto step = next_on_frontier(goal, probes, *outcome->best)) {
      decision = *step;
    } else if (outcome->status == Status::traced) {
      outcome->best.reset();
    }
  }
  const auto* step = std::get_if<Step>(&decision);
  return step != nullptr ? keep_below_obstacles(goal, probes, *step) : decision;
}

}  // namespace wattmark::sweep::search
