#include "planning/profit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/text.hpp"
#include "planning/likeness.hpp"

namespace wattmark::planning {
namespace {

constexpr double most_token_price = 1e6;

Money money_over(double gpu_hours, const Earnings& earnings, const ProfitQuery& query) {
  Money money{gpu_hours, earnings.gross * gpu_hours * (query.utilization_pct / 100),
              earnings.usd_per_gpu_hour * gpu_hours};
  money.fee = money.revenue * (query.licence_fee_pct / 100);
  money.profit = money.revenue - money.cost - money.fee;
  return money;
}

Money money_per_gw_year(double kw, const Earnings& earnings, const ProfitQuery& query) {
  return money_over(1e6 / kw * hours_per_year, earnings, query);
}

std::optional<double> billed_hit_rate(ProfitRow& row, const ProfitQuery& query) {
  const bool theoretical = query.hit_rate == HitRate::theoretical;
  const std::optional<double> rate = theoretical ? row.reading->theoretical_hit_rate : row.reading->hit_rate;
  if (has_fixed_lengths(row.series->sample->workload)) {
    row.notes.emplace_back("fixed lengths have a synthetic token mix and get no cache discount");
    if (rate > 0.01) row.notes.emplace_back("its server reported cache hits, which raise its throughput");
    return std::nullopt;
  }
  if (!rate) {
    row.notes.push_back(
        fmt::format("the {} cache hit rate is unknown, so all input is billed at the full price",
                    word_for(query.hit_rate)));
  } else if (theoretical) {
    row.notes.emplace_back("the cache hit rate is the trace's theoretical one, not the server's");
  }
  return rate;
}

void add_break_even(Earnings& earnings, double million_tokens_per_hour, const ProfitQuery& query) {
  const double kept = 1 - query.licence_fee_pct / 100, busy = query.utilization_pct / 100;
  if (earnings.gross * kept > 0)
    earnings.break_even_utilization_pct = 100 * earnings.usd_per_gpu_hour / (earnings.gross * kept);
  if (!(million_tokens_per_hour * busy * kept > 0)) return;
  earnings.break_even_price = earnings.usd_per_gpu_hour / (million_tokens_per_hour * busy * kept);
  if (earnings.price <= 0) return;
  const double scale = *earnings.break_even_price / earnings.price;
  const auto& [input, cached, output] = query.prices;
  earnings.break_even_prices = {*input * scale, *cached * scale, *output * scale};
}

// Leaves them empty if the token mix is unknown and would matter.
void add_earnings(ProfitRow& row, double usd_per_gpu_hour, const ProfitQuery& query) {
  Earnings earnings{.hit_rate = billed_hit_rate(row, query), .usd_per_gpu_hour = usd_per_gpu_hour};
  const auto& [input, cached, output] = query.prices;
  const double k = earnings.hit_rate.value_or(0);
  const double input_price = *cached == *input ? *input : (1 - k) * *input + k * *cached;
  const std::optional<double> a = row.reading->input_share;
  if (!a && input_price != *output) return;
  earnings.price = a ? *a * input_price + (1 - *a) * *output : *output;

  const double million_tokens_per_hour = millions_per_hour(*row.reading->total);
  earnings.gross = million_tokens_per_hour * earnings.price;
  earnings.per_chip_hour = money_over(1, earnings, query);
  if (earnings.per_chip_hour.revenue > 0)
    earnings.margin = earnings.per_chip_hour.profit / earnings.per_chip_hour.revenue;
  add_break_even(earnings, million_tokens_per_hour, query);
  row.earnings = earnings;
}

bool has_power_profile(const records::Catalog& catalog, const std::string& hardware) {
  const std::string key = lowered(hardware);
  return catalog.power_model.chassis.contains(key) || catalog.power_model.racks.contains(key);
}

// All that does not depend on modelled power.
std::optional<Skip> read_and_price(ProfitRow& row, const Study& study, const GpuCosts& costs,
                                   const records::Catalog& catalog, const ProfitQuery& query) {
  const Series& series = *row.series;
  if (series.unofficial()) return Skip{"unofficial-run", "unofficial runs are not priced"};
  const std::optional<Reading> reading = at_interactivity(series, query.target_tokens_per_s);
  if (!reading) return Skip{"no-frontier", why_no_knots(series)};
  if (reading->clamp != Clamp::none) return Skip{"outside-measured-range", measured_range_text(series)};
  if (!study.per_gpu) return Skip{"no-gpu-count", "its number of GPUs is unknown"};
  row.reading = reading;

  const std::string& hardware = series.sample->deployment.hardware;
  const std::string name = hardware.empty() ? "unnamed hardware" : "'" + hardware + "'";
  if (query.basis == Basis::gw_year && !costs.all_in_kw &&
      (row.power == PowerMode::provisioned || !has_power_profile(catalog, hardware)))
    return Skip{"no-power", "there is no all-in power for " + name};
  if (!costs.usd_per_gpu_hour)
    return Skip{"no-cost", fmt::format("there is no {} price for {}", query.tariff.tier, name)};
  add_earnings(row, *costs.usd_per_gpu_hour, query);
  if (!row.earnings)
    return Skip{"no-token-mix", "the share of input tokens is unknown, and would change the price"};
  const records::Hardware* listed = catalog.find(hardware);
  if (listed != nullptr && !listed->price_note.empty() && !query.tariff.is_own_price(hardware))
    row.notes.push_back(listed->price_note);
  return std::nullopt;
}

const char* skip_reason_for(power::Reason reason) {
  switch (reason) {
    case power::Reason::cpu_telemetry:
      return "no-cpu-power";
    case power::Reason::hardware:
      return "unsupported-power-hardware";
    case power::Reason::topology:
    case power::Reason::role_power:
      return "unsupported-power-topology";
    case power::Reason::workload:
    case power::Reason::model_domain:
      return "outside-power-model";
    default:
      return "no-measured-power";
  }
}

std::optional<Skip> model_knot(ProfitRow& row, const Row& knot, const records::Catalog& catalog,
                               const ProfitQuery& query) {
  const auto skip = [&](const char* reason, std::string_view detail) {
    return Skip{reason, fmt::format("point {}: {}", knot.point->id, detail)};
  };
  const auto& measured = knot.point->summary.power;
  if (!measured) return skip("no-measured-power", "no power was recorded");
  if (measured->power_metric_schema_version != records::power_schema_version)
    return skip("no-measured-power", "its power figures are not of version 2");
  const KnotPower& modelled =
      row.knots.emplace_back(KnotPower{&knot, power::estimate(*knot.point, catalog, query.model)});
  if (const auto* refusal = std::get_if<power::Refusal>(&modelled.estimate))
    return skip(skip_reason_for(refusal->reason),
                fmt::format("{} ({})", refusal->detail, name_of(refusal->reason)));
  if (std::get<power::Estimate>(modelled.estimate).extrapolated)
    return skip("unsupported-power-topology", "it fills only part of a chassis or tray");
  return std::nullopt;
}

std::optional<Skip> add_modelled_power(ProfitRow& row, const records::Catalog& catalog,
                                       const ProfitQuery& query) {
  const Reading& reading = *row.reading;
  if (auto skip = model_knot(row, *reading.lower, catalog, query)) return skip;
  if (reading.interpolated()) {
    if (auto skip = model_knot(row, *reading.upper, catalog, query)) return skip;
  }
  const auto& lower = std::get<power::Estimate>(row.knots.front().estimate);
  const auto& upper = std::get<power::Estimate>(row.knots.back().estimate);
  if (!power::same_basis(lower, upper)) {
    return Skip{"incompatible-power-basis",
                fmt::format("point {} has the basis {} and point {} has {}", reading.lower->point->id,
                            name_of(lower.basis), reading.upper->point->id, name_of(upper.basis))};
  }
  const auto between = [&](const power::Totals& at_lower, const power::Totals& at_upper) {
    return std::lerp(planned_kw(at_lower, catalog), planned_kw(at_upper, catalog), reading.share);
  };
  row.kw = between(lower.totals, upper.totals);
  if (lower.band && upper.band) {
    const double low = between(lower.band->low, upper.band->low),
                 high = between(lower.band->high, upper.band->high);
    row.band = {low, high, money_per_gw_year(low, *row.earnings, query),
                money_per_gw_year(high, *row.earnings, query), lower.band->origin};
  }
  for (const power::Estimate* estimate : {&lower, &upper}) {
    for (std::string& note : power::notes_on(*estimate)) {
      if (std::ranges::count(row.notes, note) == 0) row.notes.push_back(std::move(note));
    }
  }
  return std::nullopt;
}

ProfitRow row_at_target(const Study& study, const Series& series, PowerMode power,
                        const records::Catalog& catalog, const ProfitQuery& query) {
  ProfitRow row{&series, power};
  const GpuCosts costs = costs_of(series, catalog, query.tariff);
  row.skip = read_and_price(row, study, costs, catalog, query);
  if (!row.skip && power == PowerMode::modelled) row.skip = add_modelled_power(row, catalog, query);
  if (row.skip) {
    row.notes.clear();
  } else if (query.basis == Basis::chip_hour) {
    row.money = row.earnings->per_chip_hour;
  } else {
    if (power == PowerMode::provisioned) row.kw = costs.all_in_kw;
    row.money = money_per_gw_year(*row.kw, *row.earnings, query);
  }
  return row;
}

ProfitRow profit_row(const Study& study, const Series& series, PowerMode power,
                     const records::Catalog& catalog, const ProfitQuery& query) {
  ProfitRow row = row_at_target(study, series, power, catalog, query);
  if (row.skip || !row.reading->interpolated()) return row;
  ProfitQuery at_knot = query;
  for (const Row* knot : {row.reading->lower, row.reading->upper}) {
    at_knot.target_tokens_per_s = *knot->interactivity;
    const std::optional<Money> money = row_at_target(study, series, power, catalog, at_knot).money;
    row.neighbours.push_back({knot, money ? std::optional(money->profit) : std::nullopt});
  }
  return row;
}

}  // namespace

ProfitQuery ProfitQuery::resolved(const records::Catalog& catalog) const {
  if (!prices.input || !prices.output) {
    throw InputError("profit needs the prices that tokens sell at",
                     "give $ per million tokens, as in --input-price 1 --output-price 4");
  }
  ProfitQuery query = *this;
  query.tariff = tariff.resolved(catalog);
  query.prices.cached = prices.cached.value_or(*prices.input / 10);
  query.basis = basis.value_or(power == PowerMode::provisioned ? Basis::chip_hour : Basis::gw_year);
  if (query.basis == Basis::chip_hour) query.power = PowerMode::provisioned;
  require_positive("the target interactivity", target_tokens_per_s);
  require_between("the utilisation", utilization_pct, 0, 100);
  require_between("the licence fee", licence_fee_pct, 0, 100);
  require_between("the input price", *prices.input, 0, most_token_price);
  require_between("the cached price", *query.prices.cached, 0, most_token_price);
  require_between("the output price", *prices.output, 0, most_token_price);
  if (model.pue) require_between("the PUE", *model.pue, 1, 1e6);
  return query;
}

std::vector<ProfitRow> estimate_profit(const Study& study, const records::Catalog& catalog,
                                       const ProfitQuery& resolved) {
  const bool both = resolved.power == PowerMode::compare;
  std::vector<ProfitRow> first;
  first.reserve(study.series.size());
  for (const Series& series : study.series)
    first.push_back(
        profit_row(study, series, both ? PowerMode::provisioned : resolved.power, catalog, resolved));
  std::ranges::sort(first, {}, [](const ProfitRow& row) {
    return std::tuple(!row.money, row.money ? -row.money->profit : 0, std::string_view(row.series->name));
  });
  if (!both) return first;

  std::vector<ProfitRow> rows;
  rows.reserve(2 * first.size());
  for (ProfitRow& row : first) {
    const Series& series = *row.series;
    rows.push_back(std::move(row));
    rows.push_back(profit_row(study, series, PowerMode::modelled, catalog, resolved));
  }
  return rows;
}

double planned_kw(const power::Totals& totals, const records::Catalog& catalog) {
  return totals.facility_per_gpu_w / 1000 * catalog.power_model.planning_reserve;
}

}  // namespace wattmark::planning
