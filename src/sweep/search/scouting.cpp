#include "sweep/search/scouting.hpp"

#include <algorithm>
#include <cmath>

#include "sweep/search/length.hpp"

namespace wattmark::sweep::search {
namespace {

// Scouts can tell no more once their bracket is this narrow; in a closed loop, if an end is also this near 0.
constexpr double open_scouting_ratio = 1.45;
constexpr double closed_scouting_ratio = 1.7;
constexpr double near_margin = 0.15;

// Four times the load while that costs no latency, and twice after that: far past the limit a probe is slow.
double next_climb(const std::vector<Level>& levels) {
  const Level& top = levels.back();
  const bool slowing = levels.size() > 1 && top.probes.back()->latency_s >
                                                1.3 * levels[levels.size() - 2].probes.back()->latency_s;
  return top.load * (slowing || top.margin > -0.1 ? 2 : 4);
}

// A floor under throughput that more load no longer brings nearer.
bool has_levelled_off(const std::vector<Level>& levels) {
  const Level& top = levels.back();
  const auto lighter = std::find_if(levels.rbegin(), levels.rend(),
                                    [&](const Level& level) { return level.load <= top.load / 4; });
  if (lighter == levels.rend() || !std::ranges::all_of(levels, &Level::too_light)) return false;
  const std::vector<Reading>&now = top.probes.back()->readings, &then = lighter->probes.back()->readings;
  for (std::size_t limit = 0; limit < now.size(); ++limit) {
    if (now[limit].too_light && then[limit].value > 0.0 &&
        std::abs(*now[limit].value / *then[limit].value - 1) < 0.1)
      return true;
  }
  return false;
}

}  // namespace

double lightest_load(const Goal& goal, Probes probes) {
  if (!goal.is_open()) return 1;
  double quickest_s = 0;
  for (const Probe& probe : probes) {
    if (probe.completed > 0 && (quickest_s == 0 || probe.latency_s < quickest_s))
      quickest_s = probe.latency_s;
  }
  constexpr double busy_share = 0.02;
  return std::min(goal.first_load(), tidy_load(goal, quickest_s > 0 ? busy_share / quickest_s : 1e-3));
}

std::string limit_at(const Goal& goal, const Level& level) {
  if (level.too_light && level.margin <= 0) {
    const std::vector<Reading>& readings = level.probes.back()->readings;
    const auto worst = std::ranges::max_element(readings, {}, &Reading::margin);
    return goal.limits[static_cast<std::size_t>(worst - readings.begin())].text();
  }
  return level.worst ? goal.limits[*level.worst].text() : "a growing queue";
}

Decision scout(const Goal& goal, Probes probes, const Evidence& evidence) {
  const auto step = [&](Role role, double load) { return step_at(goal, probes, role, load); };
  const std::vector<Level>& levels = evidence.levels;
  if (levels.empty()) return step(Role::scout, goal.first_load());

  const auto is_past = [](const Level& level) { return level.surely_breaks || level.margin > 0.5; };
  auto past = std::ranges::find_if(levels, is_past);
  if (past == levels.end()) {
    const Level& top = levels.back();
    if (has_levelled_off(levels))
      return Outcome{.status = Status::nothing_holds, .limited_by = limit_at(goal, top)};
    const bool twice_broken = levels.size() > 1 && top.margin > 0 && levels[levels.size() - 2].margin > 0;
    if (top.load < goal.top_load() && !twice_broken)
      return step(Role::scout, std::min(tidy_load(goal, next_climb(levels)), goal.top_load()));
    if (top.margin <= 0) return step(Role::trial, top.load);
    --past;
  }
  while (past != levels.begin() && std::prev(past)->margin > 0) --past;

  if (past == levels.begin()) {
    const double lightest = lightest_load(goal, probes);
    const Probe& last = *past->probes.back();
    if (past->load > lightest && (last.overlapped || !goal.is_open() || !past->surely_breaks)) {
      const double load = std::min(past->load, last.capacity.value_or(past->load)) / (last.capacity ? 2 : 4);
      return step(Role::scout, std::max(lightest, tidy_load(goal, load)));
    }
    if (!past->surely_breaks) return step(Role::trial, past->load);
    if (past->probes.size() < 2) return step(Role::scout, past->load);
    return Outcome{.status = Status::nothing_holds, .limited_by = limit_at(goal, *past)};
  }

  const Level &low = *std::prev(past), &high = *past;
  const double ratio = high.load / low.load;
  const double nearest = std::min(-low.margin, high.margin);
  const double share = -low.margin / (high.margin - low.margin);
  const auto between = [&](double part) { return tidy_load(goal, low.load * std::pow(ratio, part)); };
  if (goal.is_open()) {
    // A short open loop is too easy on the server, but one that falls behind shows how much it can serve.
    double served = high.load;
    for (const Probe* probe : evidence.scouts) served = std::min(served, probe->capacity.value_or(served));
    if (served < low.load) return step(Role::trial, tidy_load(goal, 0.9 * served));
    if (ratio <= open_scouting_ratio || (high.probes.back()->capacity && served <= 1.2 * low.load))
      return step(Role::trial, std::min(between(share / 2), tidy_load(goal, served)));
  } else if (high.load - low.load == 1 || ratio <= 1 + goal.precision) {
    return step(Role::trial, low.load);
  } else if (ratio <= closed_scouting_ratio && nearest < near_margin) {
    return step(Role::trial, between(share));
  }
  const double load = between(nearest > 0.5 ? 0.5 : std::clamp(share, 0.3, 0.7));
  return step(Role::scout, goal.is_open() ? load : std::clamp(load, low.load + 1, high.load - 1));
}

}  // namespace wattmark::sweep::search
