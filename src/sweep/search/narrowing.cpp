#include "sweep/search/narrowing.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sweep/search/crossing.hpp"
#include "sweep/search/length.hpp"
#include "sweep/search/scouting.hpp"

namespace wattmark::sweep::search {
namespace {

// That the answer is further from the limit than the precision.
constexpr double most_chance_wrong = 0.02;

double normal_tail(double errors) {
  return std::erfc(errors / std::sqrt(2.0)) / 2;
}

class Narrowing {
 public:
  Narrowing(const Goal& goal, Probes probes, const Evidence& evidence)
      : goal_(goal),
        probes_(probes),
        evidence_(evidence),
        crossing_(find_crossing(goal, evidence)),
        lightest_(lightest_load(goal, probes)) {
    // No single run of an open loop is sure of anything, so only the line speaks for it.
    if (!goal.is_open()) find_bracket();
  }

  Decision decide() const {
    for (auto level = evidence_.levels.rbegin(); level != evidence_.levels.rend(); ++level) {
      if (!level->tried) continue;
      if (level->load == goal_.top_load() && level->margin <= 0 && is_decided(*level))
        return answer(Status::at_max, *level);
      if (is_candidate(*level) && is_near_enough(*level)) return confirmed(*level);
      if (level->load <= lightest_ && level->margin > 0 && is_decided(*level) && low_ == nullptr)
        return Outcome{.status = Status::nothing_holds, .limited_by = limit_at(goal_, *level)};
    }
    return step_at(goal_, probes_, Role::trial, next_load());
  }

  Outcome last_word() const {
    for (auto level = evidence_.levels.rbegin(); level != evidence_.levels.rend(); ++level) {
      if (is_candidate(*level)) return answer(Status::unsettled, *level);
    }
    return {.status = Status::unsettled};
  }

 private:
  void find_bracket() {
    for (const Level& level : evidence_.levels) {
      if (high_ == nullptr && level.surely_breaks) high_ = &level;
      if (!level.tried || !level.surely_holds) continue;
      // Where a heavier load holds, a scout was wrong, and two trials leave each other in doubt.
      if (high_ == nullptr || !high_->tried) low_ = &level;
      high_ = nullptr;
    }
    // A line says nothing of a cliff, which leaves no load in doubt.
    const auto in_doubt = [](const Level& level) {
      return level.tried && !level.surely_holds && !level.surely_breaks;
    };
    if (std::ranges::none_of(evidence_.levels, in_doubt) && evidence_.trials.size() < 5)
      crossing_.error.reset();
  }

  bool is_decided(const Level& level) const {
    const bool plain = level.surely_holds || level.surely_breaks;
    return level.probes.size() >= (!plain ? 4U : goal_.is_open() ? 2U : 1U);
  }

  bool is_candidate(const Level& level) const {
    return level.tried && level.margin <= 0 && (high_ == nullptr || level.load < high_->load) &&
           (low_ == nullptr || level.load >= low_->load) &&
           (&level == low_ || std::log(level.load) <= crossing_.at);
  }

  bool is_near_enough(const Level& level) const {
    // The level is a good answer if the margin passes 0 between these.
    double from = level.load / (1 + goal_.precision), to = level.load * (1 + goal_.precision);
    if (!goal_.is_open()) {
      from = std::ceil(from);
      to = std::floor(to) + 1;
    }
    const auto chance_beyond = [&](double distance) {
      return crossing_.error ? normal_tail(distance / *crossing_.error) : 1;
    };
    const double chance_wrong =
        (low_ != nullptr && low_->load >= from ? 0 : chance_beyond(crossing_.at - std::log(from))) +
        (high_ != nullptr && high_->load <= to ? 0 : chance_beyond(std::log(to) - crossing_.at));
    if (chance_wrong <= most_chance_wrong) return true;
    // A limit that falls right on a whole number would never be placed on either side of it.
    return !goal_.is_open() && crossing_.error && *crossing_.error <= goal_.precision / 6 &&
           crossing_.at < std::log(to) + *crossing_.error;
  }

  // One scout can meet a stall, and refusals can be those of a server that has broken down.
  Decision confirmed(const Level& level) const {
    if (high_ != nullptr && !high_->tried && high_->probes.size() < 2 &&
        high_->load <= 1 + level.load * (1 + goal_.precision))
      return step_at(goal_, probes_, Role::scout, high_->load);
    const Probe& last = probes_.back();
    if (last.load > level.load && last.failed > 0 && !last.holds())
      return step_at(goal_, probes_, Role::scout, level.load);
    return answer(Status::found, level);
  }

  Outcome answer(Status status, const Level& level) const {
    if (level.too_light) return {.status = Status::nothing_holds, .limited_by = limit_at(goal_, level)};
    Outcome outcome{.status = status, .best = level.load};
    if (status == Status::at_max) {
      outcome.low = level.load;
      return outcome;
    }
    if (low_ != nullptr) outcome.low = low_->load;
    if (high_ != nullptr) outcome.high = high_->load - 1;
    if (crossing_.error) {
      const auto end = [&](double errors) {
        const double load = std::exp(crossing_.at + errors * *crossing_.error);
        return tidy_load(goal_, goal_.is_open() ? load : std::floor(load));
      };
      outcome.low = std::min(level.load, std::max(outcome.low.value_or(0), end(-2)));
      outcome.high = std::max(level.load, std::min(outcome.high.value_or(end(2)), end(2)));
    }
    const auto breaks_above = [&](const Level& other) { return other.load > level.load && other.margin > 0; };
    if (const auto above = std::ranges::find_if(evidence_.levels, breaks_above);
        above != evidence_.levels.end())
      outcome.limited_by = limit_at(goal_, *above);
    return outcome;
  }

  // How many of the latest trials have come out alike.
  int streak() const {
    const auto breaks = [&](const Probe* probe) { return evidence_.margin_of(*probe) > 0; };
    int count = 0;
    for (auto trial = evidence_.trials.rbegin();
         trial != evidence_.trials.rend() && breaks(*trial) == breaks(evidence_.trials.back()); ++trial) {
      ++count;
    }
    return count;
  }

  // As the logarithm of the load, and whether it is meant to hold.
  std::pair<double, bool> aim() const {
    const double aside = 0.4 * goal_.precision;
    if (!crossing_.below || !crossing_.above) {
      // Every trial agrees, so the next must pass the crossing, in strides that grow until one does.
      const bool down = crossing_.above.has_value();
      const auto edges = std::ranges::minmax(evidence_.trials, {}, &Probe::load);
      const double edge = std::log((down ? edges.min : edges.max)->load), sign = down ? -1 : 1;
      const double least = aside * std::pow(2, streak() - (goal_.is_open() ? 0 : 1));
      double at = edge + sign * std::min(std::max(sign * (crossing_.at - edge) + aside, least), 0.7);
      if (down && evidence_.capacity) at = std::min(at, std::log(*evidence_.capacity) - aside);
      for (const Level& level : evidence_.levels) {
        if (!down && level.margin > 0.5 && level.load > edges.max->load && !level.tried)
          at = std::min(at, std::log(level.load) - 1e-9);
      }
      return {at, down};
    }
    const bool down = crossing_.length_below <= crossing_.length_above;
    const double gap = *crossing_.above - *crossing_.below;
    double at = crossing_.at;
    // A line through a bend creeps up on the crossing from one side.
    if (gap > 2 * goal_.precision) {
      const double keep_off = gap * (streak() > 1 ? 0.4 : 0.1);
      at = std::clamp(at, *crossing_.below + keep_off, *crossing_.above - keep_off);
    }
    if (!crossing_.error) return {at + (down ? -aside : aside) * (gap > 0 ? 1 : 3), down};
    // What is left is to have a load just under it hold.
    if (*crossing_.error < goal_.precision / 3) return {at - goal_.precision / 5, true};
    return {at + (down ? -1 : 1) * std::clamp(1.2 * *crossing_.error, aside, 0.15), down};
  }

  double next_load() const {
    const auto [at, down] = aim();
    double load = std::exp(at);
    if (!goal_.is_open()) load = down ? std::floor(load) : std::ceil(load);
    const double least = low_ != nullptr ? low_->load + 1 : lightest_;
    const double most = high_ != nullptr ? high_->load - 1 : goal_.top_load();
    if (low_ != nullptr && high_ != nullptr && (load < least || load > most))
      load = std::sqrt(low_->load * high_->load);
    load = std::max(lightest_, std::min(std::max(tidy_load(goal_, load), least), most));
    // A repeat also shows how much runs differ.
    for (const Level& level : evidence_.levels) {
      if (level.tried && level.load >= least && level.load <= most && load < most &&
          std::abs(std::log(level.load / load)) < goal_.precision / 8 && (!down || level.margin <= 0)) {
        return level.load;
      }
    }
    return load;
  }

  const Goal& goal_;
  Probes probes_;
  const Evidence& evidence_;
  Crossing crossing_;
  double lightest_;
  const Level *low_ = nullptr, *high_ = nullptr;  // The nearest loads that surely hold and surely break.
};

}  // namespace

Decision narrow(const Goal& goal, Probes probes, const Evidence& evidence, bool last_word) {
  const Narrowing narrowing(goal, probes, evidence);
  Decision decision = narrowing.decide();
  if (last_word && std::holds_alternative<Step>(decision)) return narrowing.last_word();
  return decision;
}

}  // namespace wattmark::sweep::search
