#include "sweep/search/search.hpp"

namespace wattmark::sweep::search {

Outcome run(const Goal& goal, std::vector<Probe>& probes, const Prober& prober, const StopFlag& stop) {
  std::uint32_t number = probes.empty() ? 0 : probes.back().number;
  forget_obstacles(probes);
  while (!stop) {
    const Decision decision = decide(goal, probes);
    const auto* step = std::get_if<Step>(&decision);
    if (step == nullptr) break;
    probes.push_back(prober(*step, ++number));
    probes.back().number = number;
  }
  return outcome_of(goal, probes);
}

Outcome outcome_of(const Goal& goal, Probes probes) {
  const Decision decision = decide(goal, probes);
  const auto* outcome = std::get_if<Outcome>(&decision);
  return outcome != nullptr
             ? *outcome
             : Outcome{.status = Status::interrupted, .cause = "it was stopped before its end"};
}

}  // namespace wattmark::sweep::search
