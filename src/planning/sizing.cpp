#include "planning/sizing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <tuple>

#include "planning/likeness.hpp"
#include "planning/profit.hpp"
#include "planning/racks.hpp"
#include "records/curve_key.hpp"

namespace wattmark::planning {
namespace {

constexpr std::uint64_t most_replicas = 1'000'000'000;

std::optional<Tokens> tokens_in(Demand unit) {
  if (unit == Demand::requests || unit == Demand::users) return std::nullopt;
  if (unit == Demand::total_tokens) return Tokens::total;
  return unit == Demand::input_tokens ? Tokens::input : Tokens::output;
}

std::optional<double> token_rate_of(const records::Summary& summary, Tokens tokens) {
  if (tokens == Tokens::total) return summary.total_tokens_per_s;
  return tokens == Tokens::input ? summary.input_tokens_per_s : summary.output_tokens_per_s;
}

std::optional<double> request_rate_of(const records::Point& point) {
  const records::Summary& summary = point.summary;
  if (summary.requests_per_s) return summary.requests_per_s;
  if (!records::has_fixed_lengths(point.workload) || !summary.output_tokens_per_s ||
      !(point.workload.osl > 0U))
    return std::nullopt;
  return *summary.output_tokens_per_s / *point.workload.osl;
}

// An open loop's concurrency is only a cap, and lanes that never sent anything are no users.
std::optional<double> users_of(const records::Point& point) {
  if (point.pressure.loop != "closed" || warns_of(point, "load_not_reached")) return std::nullopt;
  return point.pressure.concurrency;
}

std::optional<double> capacity_of(const records::Point& point, Demand unit) {
  if (const auto tokens = tokens_in(unit)) return token_rate_of(point.summary, *tokens);
  return unit == Demand::users ? users_of(point) : request_rate_of(point);
}

// A miss is worse than no figure, and that is worse than any figure that holds.
auto badness_of(const LimitCheck& check) {
  const double value = check.value.value_or(0);
  return std::tuple(check.missed(), !check.value, check.at_most ? value : -value);
}

std::vector<LimitCheck> with_floor(std::vector<LimitCheck> checks, const records::Point& point, Tail tail,
                                   const SizeQuery& query) {
  if (const auto floor = query.floor_tokens_per_s) {
    const auto speed = figures_of(point, tail).interactivity;
    checks.push_back(
        {fmt::format("interactivity_tokens_per_s>={}", *floor), *floor, false, speed, speed >= *floor});
  }
  return checks;
}

void add_hungriest_repeat(Offer& offer, const records::Catalog& catalog, const SizeQuery& query) {
  double most_kw = 0;
  for (const store::StoredPoint* repeat : offer.setup->valid) {
    const auto modelled = estimate_full_hosts(*repeat, catalog, query.model);
    if (const auto* refusal = std::get_if<power::Refusal>(&modelled)) {
      offer.unmodelled = *refusal;
      return;
    }
    most_kw = std::max(most_kw, planned_kw(std::get<power::Estimate>(modelled).totals, catalog));
  }
  offer.modelled_kw_per_gpu = most_kw;
}

void add_token_costs(Offer& offer, const SizeQuery& query) {
  const auto rate = worst_of_repeats(
      *offer.setup, [&](const records::Point& point) { return token_rate_of(point.summary, *query.tokens); });
  if (!rate || !offer.fleet || !offer.fleet->housed) return;
  const GpuCosts costs{offer.fleet->usd_per_gpu_hour};
  const double served = *rate * query.demand.value_or(*offer.fleet->capacity) / *offer.capacity;
  offer.usd_per_million_tokens =
      costs.at(served / static_cast<double>(offer.fleet->housed->gpus)).usd_per_million_tokens;
  offer.full_load_usd_per_million_tokens =
      costs.at(*rate / *offer.setup->point->deployment.gpus).usd_per_million_tokens;
}

Outcome first_obstacle(const Offer& offer, const SizeQuery& query) {
  const Setup& setup = *offer.setup;
  if (setup.series->unofficial()) return Outcome::unofficial_run;
  if (setup.valid.empty())
    return setup.point->summary.verdict.valid ? Outcome::short_probe : Outcome::invalid;
  if (setup.failed != nullptr) return Outcome::failed_repeat;
  if (setup.queue_grew()) return Outcome::growing_queue;
  if (std::ranges::any_of(offer.checks, &LimitCheck::missed)) return Outcome::misses_limit;
  if (!std::ranges::all_of(offer.checks, &LimitCheck::holds)) return Outcome::limit_not_measured;
  if (!offer.fleet) return Outcome::no_capacity;
  if (!gpus_known(setup.point->deployment)) return Outcome::no_gpu_count;
  if (query.demand && !offer.fleet->usd_per_hour) return Outcome::no_cost;
  if (query.budget_w && !offer.fleet->budget_left_kw) return Outcome::no_power;
  if (offer.fleet->over_budget()) return Outcome::over_budget;
  return query.demand ? Outcome::costs_more : Outcome::delivers_less;
}

Offer offer_of(const Setup& setup, Tail tail, const records::Catalog& catalog, const SizeQuery& query,
               const CheckLimits& check_limits) {
  Offer offer{.setup = &setup};
  if (!setup.valid.empty() && !setup.series->unofficial()) {
    offer.checks = worst_checks(setup, [&](const store::StoredPoint& point) {
      return with_floor(check_limits(point), point, tail, query);
    });
    offer.interactivity = setup.least_interactivity(tail);
    offer.ttft_s = setup.longest_ttft_s(tail);
    offer.capacity =
        worst_of_repeats(setup, [&](const records::Point& point) { return capacity_of(point, query.unit); });
    add_hungriest_repeat(offer, catalog, query);
  }
  if (offer.capacity) {
    for (const store::StoredPoint* repeat : setup.valid) {
      offer.best_capacity = std::max(offer.best_capacity, capacity_of(*repeat, query.unit));
      if (query.unit == Demand::requests && !repeat->summary.requests_per_s)
        offer.capacity_from_lengths = true;
    }
    offer.fleet = fleet_for(offer, *offer.capacity, catalog, query);
    add_token_costs(offer, query);
  }
  offer.outcome = first_obstacle(offer, query);
  return offer;
}

// In whole millionths of a dollar, so that equal bills tie however their products round.
double bill_of(const Fleet& fleet) {
  return std::round(fleet.usd_per_hour.value_or(std::numeric_limits<double>::infinity()) * 1e6);
}

// In whole thousandths, for the same reason.
double delivery_of(const Fleet& fleet) {
  return std::round(fleet.capacity.value_or(0) * 1e3);
}

auto rank_of(const Offer& offer) {
  const Fleet fleet = offer.fleet.value_or(Fleet());
  const double excess =
      offer.outcome == Outcome::over_budget ? -fleet.budget_left_kw.value_or(0) : worst_miss(offer);
  return std::tuple(-static_cast<int>(offer.outcome), excess,
                    offer.outcome == Outcome::delivers_less ? -delivery_of(fleet) : 0.0, bill_of(fleet),
                    fleet.provisioned_kw.value_or(std::numeric_limits<double>::infinity()),
                    -fleet.filled_headroom_pct.value_or(0), fleet.replicas, -offer.interactivity.value_or(0),
                    offer.setup->point->id);
}

// Below 0 if the GPUs need more.
double left_of_budget_kw(double budget_w, double kw_per_gpu, std::uint64_t gpus) {
  const double budget_kw = budget_w / 1000, kw = kw_per_gpu * static_cast<double>(gpus);
  return whole_within(budget_kw, kw) > 0 ? std::max(0.0, budget_kw - kw) : budget_kw - kw;
}

// At least one, and at most one too many to count. More replicas never take fewer GPUs.
std::uint64_t replicas_within_budget(std::uint32_t gpus_each, double kw_per_gpu, const Housing& housing,
                                     const SizeQuery& query) {
  std::uint64_t fitting = 1, too_many = most_replicas + 2;
  while (too_many - fitting > 1) {
    const std::uint64_t middle = fitting + (too_many - fitting) / 2;
    const std::uint64_t gpus = house(middle, gpus_each, housing, query.lot).gpus;
    (left_of_budget_kw(*query.budget_w, kw_per_gpu, gpus) >= 0 ? fitting : too_many) = middle;
  }
  return fitting;
}

// Of one that would serve.
void set_against_best(Offer& offer, const Offer& best, const SizeQuery& query) {
  const Fleet &fleet = *offer.fleet, &first = *best.fleet;
  const bool tied =
      query.demand ? bill_of(fleet) == bill_of(first) : delivery_of(fleet) == delivery_of(first);
  if (query.demand) {
    offer.extra_cost_pct = tied ? 0 : 100 * (*fleet.usd_per_hour / *first.usd_per_hour - 1);
  } else {
    offer.shortfall_pct = tied ? 0 : 100 * (1 - *fleet.capacity / *first.capacity);
  }
  if (tied) offer.outcome = &offer == &best ? Outcome::best : Outcome::loses_tie;
}

}  // namespace

std::vector<LimitCheck> worst_checks(const Setup& setup, const CheckLimits& check_limits) {
  std::vector<LimitCheck> worst;
  for (const store::StoredPoint* repeat : setup.valid) {
    std::vector<LimitCheck> checks = check_limits(*repeat);
    for (LimitCheck& check : checks) check.point_id = repeat->id;
    if (worst.empty()) worst = checks;
    for (std::size_t i = 0; i < checks.size(); ++i) {
      if (badness_of(checks[i]) > badness_of(worst[i])) worst[i] = checks[i];
    }
  }
  return worst;
}

SizeQuery SizeQuery::resolved(const records::Catalog& catalog) const {
  if (demand || !budget_w) require_positive("the demand", demand.value_or(0));
  require_between("the headroom", headroom_pct, 0, 1000);
  if (floor_tokens_per_s) require_between("the floor on interactivity", *floor_tokens_per_s, 0, 1e9);
  SizeQuery query = *this;
  if (floor_tokens_per_s == 0.0) query.floor_tokens_per_s.reset();
  query.tokens = tokens.value_or(tokens_in(unit).value_or(Tokens::total));
  query.tariff = tariff.resolved(catalog);
  return query;
}

std::optional<Fleet> fleet_for(const Offer& offer, double capacity, const records::Catalog& catalog,
                               const SizeQuery& resolved) {
  const records::Deployment& deployment = offer.setup->point->deployment;
  const GpuCosts costs = costs_of(*offer.setup->series, catalog, resolved.tariff);
  const auto kw_per_gpu = resolved.power == PowerMode::modelled ? offer.modelled_kw_per_gpu : costs.all_in_kw;
  const auto headroom_with = [&](std::uint64_t replicas) -> std::optional<double> {
    if (!resolved.demand) return std::nullopt;
    return std::max(0.0, 100 * (static_cast<double>(replicas) * capacity / *resolved.demand - 1));
  };
  Fleet fleet;
  if (gpus_known(deployment))
    fleet.housing = housing_of(deployment.hardware, catalog, resolved.gpus_per_rack);
  if (resolved.demand) {
    fleet.replicas = whole_to_cover(*resolved.demand * (1 + resolved.headroom_pct / 100), capacity);
  } else if (gpus_known(deployment) && kw_per_gpu) {
    fleet.replicas = replicas_within_budget(*deployment.gpus, *kw_per_gpu, fleet.housing, resolved);
  } else {
    return fleet;
  }
  if (fleet.replicas > most_replicas) return std::nullopt;
  fleet.capacity = static_cast<double>(fleet.replicas) * capacity;
  fleet.headroom_pct = headroom_with(fleet.replicas);
  if (!gpus_known(deployment)) return fleet;

  const Housed housed = house(fleet.replicas, *deployment.gpus, fleet.housing, resolved.lot);
  fleet.housed = housed;
  fleet.filled_headroom_pct = headroom_with(fleet.replicas + housed.spare_replicas);
  const auto of_all = [&](std::optional<double> each) {
    return each ? std::optional(*each * static_cast<double>(housed.gpus)) : std::nullopt;
  };
  fleet.usd_per_gpu_hour = costs.usd_per_gpu_hour;
  fleet.usd_per_hour = of_all(costs.usd_per_gpu_hour);
  fleet.provisioned_kw = of_all(costs.all_in_kw);
  fleet.modelled_kw = of_all(offer.modelled_kw_per_gpu);
  if (resolved.budget_w && kw_per_gpu)
    fleet.budget_left_kw = left_of_budget_kw(*resolved.budget_w, *kw_per_gpu, housed.gpus);
  return fleet;
}

double worst_miss(const Offer& offer) {
  double worst = 1;
  for (const LimitCheck& check : offer.checks) {
    if (!check.missed()) continue;
    const double low = std::min(*check.value, check.limit), high = std::max(*check.value, check.limit);
    worst = std::max(worst, low > 0 ? high / low : std::numeric_limits<double>::max());
  }
  return worst;
}

std::vector<Offer> size_fleets(const Study& study, std::span<const Setup> setups,
                               const records::Catalog& catalog, const SizeQuery& resolved,
                               const CheckLimits& check_limits) {
  std::vector<Offer> offers;
  offers.reserve(setups.size());
  for (const Setup& setup : setups)
    offers.push_back(offer_of(setup, study.tail, catalog, resolved, check_limits));
  std::ranges::sort(offers, {}, &rank_of);

  std::set<const Series*> led;
  for (Offer& offer : offers) {
    offer.leads_series = led.insert(offer.setup->series).second;
    if (offer.serves()) set_against_best(offer, offers.front(), resolved);
  }
  return offers;
}

}  // namespace wattmark::planning
