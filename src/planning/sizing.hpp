#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "planning/cost.hpp"
#include "planning/housing.hpp"
#include "planning/setups.hpp"
#include "power/estimate.hpp"

// The cheapest fleet of one measured setup for a demand or, with none, the one that delivers the most within
// a power budget. Nothing is interpolated.
namespace wattmark::planning {

enum class Demand : std::uint8_t { total_tokens, input_tokens, output_tokens, requests, users };

// Why a setup is not the answer, in the order of checking. Those from `costs_more` on would serve.
enum class Outcome : std::uint8_t {
  unofficial_run,
  invalid,
  short_probe,
  failed_repeat,
  growing_queue,
  misses_limit,
  limit_not_measured,
  no_capacity,
  no_gpu_count,
  no_cost,
  no_power,
  over_budget,
  costs_more,
  delivers_less,
  loses_tie,
  best,
};

constexpr auto words_of(Demand) {
  return std::to_array<std::string_view>(
      {"total-tokens-per-s", "input-tokens-per-s", "output-tokens-per-s", "requests-per-s", "users"});
}
constexpr auto words_of(Outcome) {
  return std::to_array<std::string_view>({"unofficial-run", "invalid", "short-probe", "failed-repeat",
                                          "growing-queue", "misses-limit", "limit-not-measured",
                                          "no-capacity", "no-gpu-count", "no-cost", "no-power", "over-budget",
                                          "costs-more", "delivers-less", "loses-tie", "best"});
}

struct SizeQuery {
  Demand unit = Demand::output_tokens;
  std::optional<double> demand;              // With none, the budget is filled.
  double headroom_pct = 0;                   // Capacity to have beyond the demand.
  std::optional<double> floor_tokens_per_s;  // Of interactivity.
  std::optional<double> budget_w;
  PowerMode power = PowerMode::provisioned;  // What the budget is held against. Never `compare`.
  Lot lot = Lot::usual;
  std::optional<std::uint32_t> gpus_per_rack;
  std::optional<Tokens> tokens;  // That bear the cost. By default the demand's, else all.
  Tariff tariff;
  power::Options model{.workloads = power::Workloads::also_agentic};

  // With every default filled in. Throws InputError.
  SizeQuery resolved(const records::Catalog& catalog) const;
};

// One limit against one point, or against the worst of a setup's repeats.
struct LimitCheck {
  std::string text;  // "ttft_ms.p99<500"
  double limit = 0;
  bool at_most = true;
  std::optional<double> value;
  bool holds = false;           // Never without a value.
  store::PointId point_id = 0;  // Whose value it is. Set by worst_checks().

  bool missed() const { return value && !holds; }
};

// The same limits, in the same order, for every point.
using CheckLimits = std::function<std::vector<LimitCheck>(const store::StoredPoint&)>;

// Each limit in the valid repeat where it fared worst.
std::vector<LimitCheck> worst_checks(const Setup& setup, const CheckLimits& check_limits);

struct Fleet {
  std::uint64_t replicas = 0;      // To fill a budget: 0 if its power is unknown, and 1 if not even one fits.
  std::optional<double> capacity;  // Of them all, in the demand's unit.
  std::optional<double> headroom_pct;  // Empty with no demand.
  // The rest is empty if the GPU count is unknown.
  Housing housing;
  std::optional<Housed> housed;
  std::optional<double> filled_headroom_pct;  // With the spare replicas running too.
  std::optional<double> usd_per_gpu_hour, usd_per_hour;
  std::optional<double> provisioned_kw, modelled_kw;  // Of all the GPUs that are paid for.
  std::optional<double> budget_left_kw;               // Below 0 if it is over.

  bool over_budget() const { return budget_left_kw && *budget_left_kw < 0; }
};

struct Offer {
  const Setup* setup = nullptr;
  Outcome outcome = Outcome::invalid;
  std::vector<LimitCheck> checks;
  // Each figure is that of the repeat where it was worst. Capacities are one replica's, in the demand's unit.
  std::optional<double> interactivity, ttft_s, capacity;
  std::optional<double> best_capacity;  // Of its luckiest repeat, to show the spread.
  bool capacity_from_lengths = false;   // Requests/s that the source did not give.
  std::optional<double> modelled_kw_per_gpu;
  std::optional<power::Refusal> unmodelled;
  std::optional<Fleet> fleet;
  // At the demand, with idle GPUs paid for; and with every GPU in use at the measured load.
  std::optional<double> usd_per_million_tokens, full_load_usd_per_million_tokens;
  std::optional<double> extra_cost_pct;  // Over the best, if it would serve.
  std::optional<double> shortfall_pct;   // Under the best, if it would fill a budget.
  bool leads_series = false;             // No other of its series came closer.

  bool serves() const { return outcome >= Outcome::costs_more; }
  bool holds_limits() const { return outcome > Outcome::limit_not_measured; }
};

// One for each setup. Those that serve come first, from the best; then the rest, from the closest.
std::vector<Offer> size_fleets(const Study& study, std::span<const Setup> setups,
                               const records::Catalog& catalog, const SizeQuery& resolved,
                               const CheckLimits& check_limits);

// Of the offer's deployment, if one replica served `capacity`. Empty past a billion replicas.
std::optional<Fleet> fleet_for(const Offer& offer, double capacity, const records::Catalog& catalog,
                               const SizeQuery& resolved);

// The factor by which the worst of the missed limits is missed; 1 if none is.
double worst_miss(const Offer& offer);

}  // namespace wattmark::planning
