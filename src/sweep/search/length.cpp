#include "sweep/search/length.hpp"

#include <algorithm>
#include <cmath>

#include "base/significant.hpp"

namespace wattmark::sweep::search {
namespace {

// From the heaviest load up to this one that held, as a queue would overstate it.
double expected_latency_s(Probes earlier, double load) {
  const Probe *below = nullptr, *quickest = nullptr;
  for (const Probe& probe : earlier) {
    if (probe.completed == 0) continue;
    if (quickest == nullptr || probe.latency_s < quickest->latency_s) quickest = &probe;
    if (probe.load <= load && probe.margin() <= 0 && (below == nullptr || probe.load >= below->load))
      below = &probe;
  }
  return below != nullptr ? below->latency_s : quickest != nullptr ? quickest->latency_s : 0;
}

}  // namespace

std::uint64_t conversations_for(const Goal& goal, Role role, double load, double latency_s) {
  const double at_once = goal.is_open() ? load * latency_s : load;
  double rounds = 0, least = 0;
  if (role == Role::scout) {
    rounds = goal.is_open() ? 6 : 2;
    least = goal.is_open() && at_once > 0.25 ? 24 : 6;
  } else {
    const bool tail = role == Role::trial && goal.rarest_share() <= 0.05;
    // A queue that chance builds lasts for rounds, so an open loop shows its tail only over many.
    rounds = !goal.is_open() ? rounds_of_a_trial : tail && !goal.even_arrivals ? 60 : 30;
    // Chance also makes a short run's rate another than the one asked.
    least = !goal.is_open() ? 20 : role == Role::trial && !goal.even_arrivals ? 300 : 100;
    if (role == Role::trial) least = std::max(least, 3 / goal.rarest_share());
  }
  // A client that falls behind shows only after a while, and would until then pass for a queue.
  if (goal.is_open()) least = std::max(least, load * (role == Role::scout ? 0.5 : 2));
  if (latency_s > 0) rounds += goal.ramp_s / latency_s / 2;
  // Sensors are read about once a second.
  if (goal.limits_power() && latency_s > 0)
    rounds = std::max(rounds, (role == Role::scout ? 2 : 5) / latency_s);
  return static_cast<std::uint64_t>(std::llround(std::max(rounds * at_once, least)));
}

Step step_at(const Goal& goal, Probes earlier, Role role, double load) {
  Step step{load, role, conversations_for(goal, role, load, expected_latency_s(earlier, load))};
  if (role != Role::trial || !goal.is_open() || goal.fixed_length) return step;
  // An open loop starts empty, and longer runs are nearer to the truth than more of them.
  const auto trials = std::ranges::count(earlier, Role::trial, &Probe::role);
  const std::uint64_t times = trials < 4 ? 1 : trials < 8 ? 2 : 4;
  step.length = static_cast<double>(times);
  step.conversations *= times;
  return step;
}

double tidy_load(const Goal& goal, double load) {
  if (!goal.is_open()) return std::max(1.0, std::round(load));
  return to_significant(load, goal.precision < 0.04 ? 4 : 3);
}

}  // namespace wattmark::sweep::search
