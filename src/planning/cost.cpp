#include "planning/cost.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/text.hpp"

namespace wattmark::planning {

void Tariff::take_own_price(std::string_view name, std::string_view given) {
  const std::size_t equals = given.rfind('=');
  const auto price = parse_double(trimmed(given.substr(equals + 1)));
  if (!(price > 0.0)) {
    throw InputError(fmt::format("{} cannot be '{}'", name, printable(given, 60)),
                     "give dollars above 0, as in 2.50 or b200=2.50");
  }
  own_prices[equals == std::string_view::npos ? "" : lowered(trimmed(given.substr(0, equals)))] = *price;
}

Tariff Tariff::resolved(const records::Catalog& catalog) const {
  Tariff tariff{tier.empty() ? catalog.default_tier : lowered(tier)};
  if (!catalog.tiers.contains(tariff.tier)) {
    std::vector<std::string> known;
    known.reserve(catalog.tiers.size());
    for (const auto& [name, meaning] : catalog.tiers) known.push_back(name);
    throw InputError(fmt::format("the price table '{}' has no tier '{}'", printable(catalog.price_table),
                                 printable(tariff.tier, 40)),
                     "give one of " + printable(joined(known, ", ")));
  }
  for (const auto& [hardware, price] : own_prices) {
    require_positive("the price of a GPU-hour", price);
    tariff.own_prices[lowered(hardware)] = price;
  }
  return tariff;
}

std::optional<double> Tariff::usd_per_gpu_hour(const records::Catalog& catalog,
                                               const std::string& hardware) const {
  for (const std::string& name : {lowered(hardware), std::string()}) {
    if (const auto own = own_prices.find(name); own != own_prices.end()) return own->second;
  }
  const records::Hardware* listed = catalog.find(hardware);
  return listed != nullptr ? listed->price(tier) : std::nullopt;
}

bool Tariff::is_own_price(const std::string& hardware) const {
  return own_prices.contains(lowered(hardware)) || own_prices.contains("");
}

UnitCosts GpuCosts::at(std::optional<double> tokens_per_s_per_gpu) const {
  UnitCosts costs;
  if (!(tokens_per_s_per_gpu > 0.0)) return costs;
  const double y = *tokens_per_s_per_gpu;
  if (usd_per_gpu_hour) costs.usd_per_million_tokens = *usd_per_gpu_hour / millions_per_hour(y);
  if (all_in_kw) {
    costs.tokens_per_s_per_mw = y * 1000 / *all_in_kw;
    costs.joules_per_token = *all_in_kw * 1000 / y;
  }
  return costs;
}

GpuCosts costs_of(const Series& series, const records::Catalog& catalog, const Tariff& resolved) {
  const std::string& hardware = series.sample->deployment.hardware;
  const records::Hardware* listed = catalog.find(hardware);
  return {resolved.usd_per_gpu_hour(catalog, hardware), listed != nullptr ? listed->all_in_kw : std::nullopt};
}

std::optional<double> rate_per_gpu(const Study& study, const Figures& figures, Tokens tokens) {
  return study.per_gpu ? figures.rate(tokens) : std::nullopt;
}

std::optional<Reading> within_budget(const Series& series, const GpuCosts& costs, Tokens tokens,
                                     double usd_per_million_tokens) {
  const std::optional<Spline> rate = rate_curve(series, tokens);
  if (!rate) return std::nullopt;
  const auto fits = [&](double x) {
    const std::optional<double> cost = costs.at(rate->at(x)).usd_per_million_tokens;
    return cost && *cost <= usd_per_million_tokens;
  };
  // Input and output costs need not rise with interactivity, so bisection alone could miss the highest fit.
  constexpr int steps = 512;
  const double least = *series.knots.front().interactivity, most = *series.knots.back().interactivity;
  double too_high = most;
  for (int step = steps; step >= 0; --step) {
    double x = std::lerp(least, most, static_cast<double>(step) / steps);
    if (!fits(x)) {
      too_high = x;
      continue;
    }
    for (double middle = (x + too_high) / 2; x < middle && middle < too_high; middle = (x + too_high) / 2)
      (fits(middle) ? x : too_high) = middle;
    return at_interactivity(series, x);
  }
  return std::nullopt;
}

void require_positive(std::string_view name, double value) {
  if (!std::isfinite(value) || value <= 0)
    throw InputError(fmt::format("{} cannot be {}", name, value), "give a number above 0");
}

void require_between(std::string_view name, double value, double least, double most) {
  if (!(value >= least && value <= most))
    throw InputError(fmt::format("{} cannot be {}", name, value),
                     fmt::format("give a number from {} to {}", least, most));
}

}  // namespace wattmark::planning
