#pragma once

#include <optional>
#include <string>
#include <vector>

#include "planning/cost.hpp"
#include "power/estimate.hpp"

// What a series earns at one interactivity.
namespace wattmark::planning {

constexpr double hours_per_year = 8760;

// $ per million tokens.
struct TokenPrices {
  std::optional<double> input, cached, output;
};

struct ProfitQuery {
  double target_tokens_per_s = 45;
  double utilization_pct = 60;
  double licence_fee_pct = 30;  // Of revenue.
  TokenPrices prices;           // The cached price defaults to a tenth of the input's. The others are needed.
  Tariff tariff;
  // By default per GW-year if the power is not just provisioned, else per chip-hour.
  std::optional<Basis> basis;
  PowerMode power = PowerMode::provisioned;  // Matters only per GW-year.
  HitRate hit_rate = HitRate::measured;
  power::Options model{.workloads = power::Workloads::also_agentic};

  // With every default filled in. Throws InputError.
  ProfitQuery resolved(const records::Catalog& catalog) const;
};

// In $, over `gpu_hours`.
struct Money {
  double gpu_hours = 0, revenue = 0, cost = 0, fee = 0, profit = 0;
};

// What one GPU does, whatever it draws.
struct Earnings {
  std::optional<double> hit_rate;  // As billed. Empty: all input pays the full price.
  double price = 0;                // $ per million tokens of the series' mix.
  double gross = 0;                // $ per GPU-hour while busy.
  double usd_per_gpu_hour = 0;
  Money per_chip_hour;
  // Each is empty if there is no revenue to speak of.
  std::optional<double> margin;
  std::optional<double> break_even_utilization_pct;  // Above 100, no utilisation is enough.
  std::optional<double> break_even_price;            // Of the mix.
  TokenPrices break_even_prices;                     // The query's three, scaled alike.
};

// The same result with the power model's constants at either end of their ranges.
struct ProfitBand {
  double low_kw = 0, high_kw = 0;
  Money at_low_kw, at_high_kw;
  std::string origin;  // As power::Band has it.
};

// Why a series is not priced. `reason` is a stable name such as "outside-measured-range".
struct Skip {
  std::string reason, detail;
};

struct KnotPower {
  const Row* knot = nullptr;
  power::Derived<power::Estimate> estimate;
};

// A knot that an interpolated row lies beside, priced at its own interactivity.
struct Neighbour {
  const Row* knot = nullptr;
  std::optional<double> profit;
};

struct ProfitRow {
  const Series* series = nullptr;
  PowerMode power = PowerMode::provisioned;  // Never `compare`.
  std::optional<Skip> skip;

  std::optional<Reading> reading;    // If the target is in the series' range.
  std::optional<Earnings> earnings;  // If nothing but modelled power stands in the way.
  std::vector<KnotPower> knots;  // Of a modelled row: the one or two knots, as far as they were looked at.

  // These four are empty if it is skipped.
  std::optional<double> kw;    // Per GPU; only per GW-year.
  std::optional<Money> money;  // On the query's basis.
  std::optional<ProfitBand> band;
  std::vector<Neighbour> neighbours;  // None or two.
  std::vector<std::string> notes;
};

// A row for each series, or two side by side under `compare`. The highest profit comes first (the
// provisioned one, if there are two), and the skipped last.
std::vector<ProfitRow> estimate_profit(const Study& study, const records::Catalog& catalog,
                                       const ProfitQuery& resolved);

// What to provision for each GPU: its share of the facility's watts, and the reserve.
double planned_kw(const power::Totals& totals, const records::Catalog& catalog);

}  // namespace wattmark::planning
