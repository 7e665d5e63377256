#pragma once

#include <map>
#include <optional>
#include <string>

#include "planning/series.hpp"
#include "records/hardware.hpp"

namespace wattmark::planning {

// What a GPU-hour costs.
struct Tariff {
  std::string tier;  // Empty for the catalog's default.
  // The user's own $ per GPU-hour, by lower-cased hardware, in place of the tier's. "" is for all the rest.
  std::map<std::string, double> own_prices;

  // "2.50" or "b200=2.50", from the flag or parameter `name`. Throws InputError.
  void take_own_price(std::string_view name, std::string_view given);
  // With its tier named. Throws InputError for a tier that the catalog lacks, or a price that is not
  // positive.
  Tariff resolved(const records::Catalog& catalog) const;
  // Of a resolved one.
  std::optional<double> usd_per_gpu_hour(const records::Catalog& catalog, const std::string& hardware) const;
  bool is_own_price(const std::string& hardware) const;
};

constexpr double millions_per_hour(double tokens_per_s) {
  return tokens_per_s * 3600 / 1e6;
}

// Of one kind of token, which bears the whole cost and power.
struct UnitCosts {
  std::optional<double> usd_per_million_tokens;
  std::optional<double> tokens_per_s_per_mw, joules_per_token;  // At provisioned power.
};

// One hardware's price and provisioned power.
struct GpuCosts {
  std::optional<double> usd_per_gpu_hour, all_in_kw;

  // Interpolate the rate first: a cost must never be interpolated.
  UnitCosts at(std::optional<double> tokens_per_s_per_gpu) const;
};

GpuCosts costs_of(const Series& series, const records::Catalog& catalog, const Tariff& resolved);

// Empty if the study's rates are not per GPU.
std::optional<double> rate_per_gpu(const Study& study, const Figures& figures, Tokens tokens);

// The highest interactivity in the series' range at which the cost fits the budget, if there is one.
std::optional<Reading> within_budget(const Series& series, const GpuCosts& costs, Tokens tokens,
                                     double usd_per_million_tokens);

// Throws InputError unless the value is finite and in the range. `name` starts the message.
void require_positive(std::string_view name, double value);
void require_between(std::string_view name, double value, double least, double most);

}  // namespace wattmark::planning
