#include "planning/next_point.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <vector>

#include "power/unit_model.hpp"

// Between and just beyond two loads, each figure is taken to follow a power of the load.
namespace wattmark::planning {
namespace {

constexpr double longest_step = 2;      // Beyond the measured loads, as a factor.
constexpr double shortest_step = 1.05;  // Any less is lost in noise.
constexpr double step_back = 0.97;      // From the load at which a limit is guessed to break.
// With one load there is no trend. Throughput is users times their speed, so let each take half.
constexpr double lone_exponent = 0.5;
constexpr std::size_t enough_repeats = 3;

// 0 if it has none to vary.
double load_level_of(const Offer& offer) {
  const records::Pressure& pressure = offer.setup->point->pressure;
  if (pressure.loop == "closed") return pressure.concurrency.value_or(0);
  return pressure.loop == "schedule" ? pressure.speedup.value_or(1) : pressure.requests_per_s.value_or(0);
}

class LoadTrend {
 public:
  LoadTrend(const Offer& from, const Offer* other)
      : from_(from), other_(other != nullptr && other->capacity ? other : nullptr) {}

  // As a factor of the load. 0 if a lighter load would not mend a miss.
  double most_that_holds() const {
    double most = std::numeric_limits<double>::infinity();
    for (std::size_t i = 0; i < from_.checks.size(); ++i) {
      const LimitCheck& check = from_.checks[i];
      const double worsening = check.at_most ? 1 : -1;
      const double exponent =
          exponent_of(check.value, other_ != nullptr ? other_->checks[i].value : std::nullopt)
              .value_or(worsening * lone_exponent);
      if (exponent * worsening > 0 && check.value > 0.0 && check.limit > 0) {
        most = std::min(most, std::pow(check.limit / *check.value, 1 / exponent));
      } else if (!check.holds) {
        return 0;
      } else if (other_ != nullptr && other_->checks[i].missed() && span() > 1) {
        most = std::min(most, std::sqrt(span()));
      }
    }
    return most * step_back;
  }

  double capacity_at(double factor, Demand unit) const {
    const auto exponent = exponent_of(from_.capacity, other_ != nullptr ? other_->capacity : std::nullopt);
    return *from_.capacity * std::pow(factor, unit == Demand::users
                                                  ? 1
                                                  : std::clamp(exponent.value_or(lone_exponent), 0.0, 1.0));
  }

 private:
  double span() const { return load_level_of(*other_) / load_level_of(from_); }

  std::optional<double> exponent_of(std::optional<double> here, std::optional<double> there) const {
    if (!(here > 0.0 && there > 0.0) || span() == 1) return std::nullopt;
    return std::log(*there / *here) / std::log(span());
  }

  const Offer& from_;
  const Offer* other_;
};

// With the load rounded down to one that can be asked for.
NextPoint point_at(NextKind kind, const Offer& from, double factor) {
  NextPoint next{kind, &from, from.setup->point->pressure};
  double load = load_level_of(from) * factor;
  if (next.pressure.loop == "closed") {
    load = std::clamp(std::floor(load), 1.0, 1e9);
    next.pressure.concurrency = static_cast<std::uint32_t>(load);
  } else {
    load = power::rounded(load, std::max(0, 2 - static_cast<int>(std::floor(std::log10(load)))));
    (next.pressure.loop == "schedule" ? next.pressure.speedup : next.pressure.requests_per_s) = load;
  }
  next.load_factor = load / load_level_of(from);
  return next;
}

using LoadLadder = std::vector<const Offer*>;  // One deployment's, from the lightest load.

std::vector<LoadLadder> ladders_of(std::span<const Offer> offers) {
  std::map<std::size_t, LoadLadder> by_deployment;
  for (const Offer& offer : offers) {
    if (offer.outcome != Outcome::unofficial_run && offer.outcome != Outcome::short_probe &&
        load_level_of(offer) > 0)
      by_deployment[offer.setup->deployment].push_back(&offer);
  }
  std::vector<LoadLadder> ladders;
  for (auto& entry : by_deployment) {
    std::ranges::stable_sort(entry.second, {}, [](const Offer* offer) { return load_level_of(*offer); });
    ladders.push_back(std::move(entry.second));
  }
  return ladders;
}

std::optional<NextPoint> step_from(const LoadLadder& ladder, std::size_t rung,
                                   const records::Catalog& catalog, const SizeQuery& query) {
  const Offer& from = *ladder[rung];
  const Offer* below = rung > 0 ? ladder[rung - 1] : nullptr;
  const Offer* above = rung + 1 < ladder.size() ? ladder[rung + 1] : nullptr;
  if (!from.capacity) return std::nullopt;
  const bool broke = above != nullptr && above->outcome < Outcome::misses_limit;
  const LoadTrend trend(from, above != nullptr && !broke ? above : below);
  const double most = trend.most_that_holds();

  NextPoint next;
  if (from.outcome == Outcome::misses_limit && below == nullptr) {
    if (most < 1 / longest_step / longest_step) return std::nullopt;
    next = point_at(NextKind::lower, from, most);
    if (next.load_factor > most / step_back || next.load_factor >= 1) return std::nullopt;
  } else if (from.holds_limits() && (above == nullptr || above->outcome <= Outcome::misses_limit)) {
    const double gap = above != nullptr ? load_level_of(*above) / load_level_of(from) : 0;
    const double farthest = above == nullptr ? longest_step : broke ? std::sqrt(gap) : gap * step_back;
    next = point_at(above != nullptr ? NextKind::between : NextKind::higher, from, std::min(most, farthest));
    if (next.load_factor < shortest_step) return std::nullopt;
  } else {
    return std::nullopt;
  }
  next.guess = fleet_for(from, trend.capacity_at(next.load_factor, query.unit), catalog, query);
  return next;
}

// Keeps the guess with the least cost, if that is below the best's.
class CheapestGuess {
 public:
  CheapestGuess(const Offer* best, const SizeQuery& query) : best_(best), query_(query) {}

  void consider(std::optional<NextPoint> next) {
    if (!next || !next->guess || !next->guess->usd_per_hour) return;
    if (query_.budget_w && !(next->guess->budget_left_kw >= 0.0)) return;
    const double cost = *next->guess->usd_per_hour;
    if (best_ != nullptr) {
      next->might_save_pct = 100 * (1 - cost / *best_->fleet->usd_per_hour);
      if (*next->might_save_pct < 1) return;
    }
    if (!found || cost < *found->guess->usd_per_hour) found = std::move(next);
  }

  std::optional<NextPoint> found;

 private:
  const Offer* best_;
  const SizeQuery& query_;
};

// With nothing that holds, and no trend that leads there, the nearest miss at half its load.
std::optional<NextPoint> lighter_than_nearest_miss(const std::vector<LoadLadder>& ladders) {
  std::optional<NextPoint> nearest;
  for (const LoadLadder& ladder : ladders) {
    const Offer& from = *ladder.front();
    if (from.outcome != Outcome::misses_limit) continue;
    NextPoint next = point_at(NextKind::lower, from, 1 / longest_step);
    if (next.load_factor < 1 && (!nearest || worst_miss(from) < worst_miss(*nearest->from)))
      nearest = std::move(next);
  }
  return nearest;
}

}  // namespace

std::optional<NextPoint> next_point(std::span<const Offer> offers, const records::Catalog& catalog,
                                    const SizeQuery& resolved) {
  // The guesses are of cost, which does not decide how a budget is filled.
  if (offers.empty() || !resolved.demand) return std::nullopt;
  const Offer* best = offers.front().serves() ? &offers.front() : nullptr;
  const std::vector<LoadLadder> ladders = ladders_of(offers);
  CheapestGuess cheapest(best, resolved);
  for (const LoadLadder& ladder : ladders) {
    for (std::size_t rung = 0; rung < ladder.size(); ++rung)
      cheapest.consider(step_from(ladder, rung, catalog, resolved));
  }
  if (cheapest.found) return cheapest.found;

  for (const Offer& offer : offers) {
    if (offer.outcome == Outcome::limit_not_measured)
      cheapest.consider(
          NextPoint{NextKind::missing_figure, &offer, offer.setup->point->pressure, 1, offer.fleet});
  }
  if (cheapest.found) return cheapest.found;
  if (best == nullptr)
    return offers.front().holds_limits() ? std::nullopt : lighter_than_nearest_miss(ladders);
  if (best->setup->valid.size() >= enough_repeats) return std::nullopt;
  return NextPoint{NextKind::repeat, best, best->setup->point->pressure};
}

}  // namespace wattmark::planning
