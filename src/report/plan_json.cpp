#include <fmt/core.h>

#include <algorithm>

#include "base/json_absent.hpp"
#include "planning/cache_reuse.hpp"
#include "report/json_path.hpp"
#include "report/plan.hpp"
#include "report/plan_keys.hpp"
#include "report/point_view.hpp"

namespace wattmark::report {
namespace {

using planning::Series;
using planning::Study;
using planning::word_for;

void add_rate_keys(json::object& out, const Study& study, const planning::Figures& figures) {
  using planning::Tokens;
  out["interactivity_tokens_per_s"] = or_null(figures.interactivity);
  for (const Tokens tokens : {Tokens::total, Tokens::input, Tokens::output}) {
    out[fmt::format("{}_tokens_per_s_per_gpu", word_for(tokens))] =
        or_null(rate_per_gpu(study, figures, tokens));
    if (!study.per_gpu) out[fmt::format("{}_tokens_per_s", word_for(tokens))] = or_null(figures.rate(tokens));
  }
  out["input_share"] = or_null(figures.input_share);
  out["cache_hit_rate"] = or_null(figures.hit_rate);
}

void add_cost_keys(json::object& out, const planning::UnitCosts& costs) {
  out["usd_per_million_tokens"] = or_null(costs.usd_per_million_tokens);
  out["tokens_per_s_per_mw"] = or_null(costs.tokens_per_s_per_mw);
  out["provisioned_joules_per_token"] = or_null(costs.joules_per_token);
}

json::object reading_json(const Study& study, const planning::Reading& reading) {
  json::object out;
  add_rate_keys(out, study, reading);
  out["concurrency"] = or_null(reading.concurrency);
  out["interpolated"] = reading.interpolated();
  out["clamped"] = text_or_null(reading.clamp == planning::Clamp::none    ? ""
                                : reading.clamp == planning::Clamp::below ? "below"
                                                                          : "above");
  out["lower_point_id"] = reading.lower->point->id;
  out["upper_point_id"] = reading.upper->point->id;
  return out;
}

template <class Fill>
json::object plan_document(const char* plan, json::object inputs, Studies studies, const Fill& fill) {
  json::object out;
  out["plan"] = plan;
  out["inputs"] = std::move(inputs);
  json::array& list = out["studies"].emplace_array();
  for (const Study& study : studies) fill(study, list.emplace_back(study_json(study)).as_object());
  return out;
}

json::object chart_json(const Study& study, const Series& series, const records::Catalog& catalog,
                        const planning::FrontierQuery& query) {
  const planning::Chart chart = chart_of(study, series, catalog, query);
  const auto costs_at = [&](const planning::Figures& figures) {
    return chart.costs.at(rate_per_gpu(study, figures, query.tokens));
  };
  json::array points, line, knots;
  for (const planning::Mark& mark : chart.marks) {
    json::object& point = points.emplace_back(json::object_kind).as_object();
    add_point_keys(point, *mark.row->point);
    point["x"] = or_null(mark.x);
    point["y"] = or_null(mark.y);
    point["y_low"] = or_null(mark.y_low);
    point["y_high"] = or_null(mark.y_high);
    point["on_line"] = false;
    point["absent"] = text_or_null(mark.absence);
    point["notes"] = text_list(mark.notes);
    add_rate_keys(point, study, *mark.row);
    add_cost_keys(point, costs_at(*mark.row));
  }
  for (const std::size_t place : chart.line) {
    points[place].as_object()["on_line"] = true;
    line.emplace_back(chart.marks[place].row->point->id);
  }
  for (const planning::Row& knot : series.knots) knots.emplace_back(knot.point->id);

  json::object out = series_json(series, catalog);
  out["usd_per_gpu_hour"] = or_null(chart.costs.usd_per_gpu_hour);
  out["all_in_kw"] = or_null(chart.costs.all_in_kw);
  out["points"] = std::move(points);
  out["line_point_ids"] = std::move(line);
  out["knot_point_ids"] = std::move(knots);
  out["reading"] = nullptr;
  if (chart.reading)
    add_cost_keys((out["reading"] = reading_json(study, *chart.reading)).as_object(),
                  costs_at(*chart.reading));
  out["reason"] = text_or_null(chart.reason);
  out["detail"] = text_or_null(chart.detail);
  return out;
}

void add_money_keys(json::object& out, const std::optional<planning::Money>& money) {
  using planning::Money;
  out["gpu_hours"] = part_of(money, &Money::gpu_hours);
  out["revenue_usd"] = part_of(money, &Money::revenue);
  out["cost_usd"] = part_of(money, &Money::cost);
  out["fee_usd"] = part_of(money, &Money::fee);
  out["profit_usd"] = part_of(money, &Money::profit);
}

// More power means fewer GPUs in a gigawatt, so it lowers a profit and lessens a loss.
json::value profit_band_json(const std::optional<planning::ProfitBand>& band) {
  if (!band) return nullptr;
  json::object out;
  out["origin"] = band->origin;
  out["low_kw"] = band->low_kw;
  out["high_kw"] = band->high_kw;
  out["low_revenue_usd"] = band->at_high_kw.revenue;
  out["high_revenue_usd"] = band->at_low_kw.revenue;
  out["low_profit_usd"] = std::min(band->at_low_kw.profit, band->at_high_kw.profit);
  out["high_profit_usd"] = std::max(band->at_low_kw.profit, band->at_high_kw.profit);
  return out;
}

json::value modelled_json(const planning::ProfitRow& row, const records::Catalog& catalog) {
  if (row.skip || row.knots.empty()) return nullptr;
  json::array knots;
  bool outside = false;
  for (const auto& [knot, modelled] : row.knots) {
    const auto& estimate = std::get<power::Estimate>(modelled);
    json::object& out = knots.emplace_back(json::object_kind).as_object();
    out["point_id"] = knot->point->id;
    out["topology"] = name_of(estimate.topology);
    out["gpus"] = estimate.gpus;
    out["facility_w"] = estimate.totals.facility_w;
    out["kw"] = planning::planned_kw(estimate.totals, catalog);
    outside = outside || estimate.outside_validated_workload;
  }
  const auto& shared = std::get<power::Estimate>(row.knots.front().estimate);
  json::object out;
  out["pue"] = shared.pue;
  out["reserve"] = catalog.power_model.planning_reserve;
  out["measured_basis"] = name_of(shared.basis);
  out["power_basis"] = describe(shared.basis);
  out["power_sensor"] = text_or_null(sensor_of(shared.basis));
  out["system_power_profile"] = label_of(shared.provenance);
  out["outside_validated_workload"] = outside;
  out["knots"] = std::move(knots);
  return out;
}

json::object profit_row_json(const Study& study, const planning::ProfitRow& row,
                             const records::Catalog& catalog) {
  using planning::Earnings;
  const std::optional<Earnings> earnings = row.skip ? std::nullopt : row.earnings;
  json::object out = series_json(*row.series, catalog);
  for (const std::string& note : row.notes) out["notes"].as_array().emplace_back(note);
  out["power"] = word_for(row.power);
  out["status"] = row.skip ? "skipped" : "priced";
  out["reason"] = text_or_null(row.skip ? row.skip->reason : "");
  out["detail"] = text_or_null(row.skip ? row.skip->detail : "");
  out["reading"] = row.skip ? json::value() : json::value(reading_json(study, *row.reading));
  out["billed_cache_hit_rate"] = part_of(earnings, &Earnings::hit_rate);
  out["price_usd_per_million"] = part_of(earnings, &Earnings::price);
  out["gross_usd_per_gpu_hour"] = part_of(earnings, &Earnings::gross);
  out["usd_per_gpu_hour"] = part_of(earnings, &Earnings::usd_per_gpu_hour);
  out["kw"] = or_null(row.kw);
  add_money_keys(out, row.money);
  out["margin_pct"] = earnings && earnings->margin ? json::value(100 * *earnings->margin) : json::value();
  out["break_even_utilization_pct"] = part_of(earnings, &Earnings::break_even_utilization_pct);
  out["break_even_usd_per_million"] = part_of(earnings, &Earnings::break_even_price);
  const planning::TokenPrices prices = earnings ? earnings->break_even_prices : planning::TokenPrices();
  out["break_even_input_usd_per_million"] = or_null(prices.input);
  out["break_even_cached_usd_per_million"] = or_null(prices.cached);
  out["break_even_output_usd_per_million"] = or_null(prices.output);
  const std::vector<planning::Row>& knots = row.series->knots;
  out["least_tokens_per_s"] = knots.empty() ? json::value() : or_null(knots.front().interactivity);
  out["most_tokens_per_s"] = knots.empty() ? json::value() : or_null(knots.back().interactivity);
  json::array& neighbours = out["neighbours"].emplace_array();
  for (const auto& [knot, profit] : row.neighbours) {
    neighbours.emplace_back(json::object{{"point_id", knot->point->id},
                                         {"interactivity_tokens_per_s", or_null(knot->interactivity)},
                                         {"profit_usd", or_null(profit)}});
  }
  out["band"] = profit_band_json(row.band);
  out["modelled"] = modelled_json(row, catalog);
  return out;
}

json::array winners_json(const std::vector<planning::Winner>& winners, const records::Catalog& catalog) {
  json::array list;
  for (const planning::Winner& winner : winners) {
    json::object& out = list.emplace_back(series_json(*winner.series, catalog)).as_object();
    out["entrant"] = winner.entrant;
    add_point_keys(out, *winner.row->point);
    out["ttft_s"] = winner.ttft_s;
    out["interactivity_tokens_per_s"] = winner.interactivity;
    out["usd_per_million_tokens"] = winner.usd_per_million_tokens;
  }
  return list;
}

json::object reuse_json(const Series& series, const records::Catalog& catalog) {
  using planning::CacheReuse;
  json::array points;
  bool measured = false;
  for (const planning::Row& row : series.rows) {
    const std::optional<CacheReuse> reuse = planning::cache_reuse_of(*row.point);
    json::object& point = points.emplace_back(json::object_kind).as_object();
    add_point_keys(point, *row.point);
    point["offload"] = text_or_null(row.point->deployment.offload);
    point["status"] = !reuse ? "unmeasured" : reuse->combined ? "combined" : "measured";
    point["gpu_share"] = part_of(reuse, &CacheReuse::gpu);
    point["host_share"] = part_of(reuse, &CacheReuse::host);
    point["recomputed_share"] = part_of(reuse, &CacheReuse::recomputed);
    point["theoretical_hit_rate"] = or_null(row.theoretical_hit_rate);
    measured = measured || reuse;
  }
  json::object out = series_json(series, catalog);
  out["points"] = std::move(points);
  out["reason"] = text_or_null(measured ? "" : "no-tiers-recorded");
  return out;
}

}  // namespace

json::object frontier_json(Studies studies, const records::Catalog& catalog,
                           const planning::FrontierQuery& query) {
  const planning::FrontierQuery resolved = query.resolved(catalog);
  json::object inputs = tariff_json(resolved.tariff, catalog);
  inputs["x"] = word_for(resolved.x);
  inputs["y"] = word_for(resolved.y);
  inputs["tokens"] = word_for(resolved.tokens);
  inputs["boundary"] = name_of(resolved.boundary);
  inputs["target_tokens_per_s"] = or_null(resolved.target_tokens_per_s);
  inputs["total_tokens_per_s"] = or_null(resolved.total_tokens_per_s);
  inputs["budget_usd_per_million"] = or_null(resolved.budget_usd_per_million);
  inputs["has_reading"] = resolved.asks_for_reading();
  add_model_inputs(inputs, resolved.model, catalog);
  return plan_document("frontier", std::move(inputs), studies, [&](const Study& study, json::object& out) {
    out["x_label"] = x_label(study, resolved);
    out["y_label"] = y_label(study, resolved);
    json::array& list = out["series"].emplace_array();
    for (const Series& series : study.series) list.emplace_back(chart_json(study, series, catalog, resolved));
  });
}

json::object profit_json(Studies studies, const records::Catalog& catalog, const planning::ProfitQuery& query,
                         const planning::LogsOf& explain) {
  const planning::ProfitQuery resolved = query.resolved(catalog);
  json::object inputs = tariff_json(resolved.tariff, catalog);
  inputs["target_tokens_per_s"] = resolved.target_tokens_per_s;
  inputs["utilization_pct"] = resolved.utilization_pct;
  inputs["licence_fee_pct"] = resolved.licence_fee_pct;
  inputs["input_usd_per_million"] = *resolved.prices.input;
  inputs["cached_usd_per_million"] = *resolved.prices.cached;
  inputs["output_usd_per_million"] = *resolved.prices.output;
  inputs["hit_rate"] = word_for(resolved.hit_rate);
  inputs["basis"] = word_for(*resolved.basis);
  inputs["power"] = word_for(resolved.power);
  add_model_inputs(inputs, resolved.model, catalog);
  return plan_document("profit", std::move(inputs), studies, [&](const Study& study, json::object& out) {
    json::array& rows = out["rows"].emplace_array();
    for (const planning::ProfitRow& row : estimate_profit(study, catalog, resolved)) {
      json::object& entry = rows.emplace_back(profit_row_json(study, row, catalog)).as_object();
      if (explain)
        entry["explanation"] = power::to_json(explain_profit(study, row, catalog, resolved, explain));
    }
  });
}

json::object first_token_json(Studies studies, const records::Catalog& catalog,
                              const planning::FirstTokenQuery& query, const SetupsOf& setups) {
  const planning::FirstTokenQuery resolved = query.resolved(catalog);
  json::object inputs = tariff_json(resolved.tariff, catalog);
  inputs["caps_s"] = json::array(resolved.caps_s.begin(), resolved.caps_s.end());
  inputs["tokens"] = word_for(resolved.tokens);
  return plan_document("first-token", std::move(inputs), studies, [&](const Study& study, json::object& out) {
    const planning::FirstTokenResult result = first_token_limits(study, setups(study), catalog, resolved);
    out["floor_tokens_per_s"] = result.floor_tokens_per_s;
    out["official_rows"] = result.official_rows;
    out["reason"] = text_or_null(result.reason);
    out["detail"] = text_or_null(result.explanation);
    json::array& caps = out["caps"].emplace_array();
    for (const planning::CapResult& cap : result.caps) {
      json::object& entry = caps.emplace_back(json::object_kind).as_object();
      entry["cap_s"] = cap.cap_s;
      entry["gap_pct"] = cap.gap ? json::value(100 * *cap.gap) : json::value();
      entry["winners"] = winners_json(cap.winners, catalog);
      entry["overlays"] = winners_json(cap.overlays, catalog);
    }
  });
}

json::object cache_reuse_json(Studies studies, const records::Catalog& catalog) {
  return plan_document("cache-reuse", {}, studies, [&](const Study& study, json::object& out) {
    json::array& list = out["series"].emplace_array();
    for (const Series& series : study.series) list.emplace_back(reuse_json(series, catalog));
  });
}

}  // namespace wattmark::report
