#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "api/grid.hpp"
#include "api/routes/families.hpp"
#include "api/studies.hpp"
#include "planning/targets.hpp"
#include "report/json_path.hpp"
#include "report/plan.hpp"

namespace wattmark::api {
namespace {

// $ per million tokens. They are nobody's prices, only a place to start; the first is the page's.
struct ExamplePrices {
  double input, output;
};
constexpr std::array<ExamplePrices, 2> example_prices{{{1, 4}, {0.25, 1}}};
// What a static copy offers beside a study's usual floor, in tokens/s per user.
constexpr std::array<double, 3> exported_floors{0, 35, 75};

report::Studies only_study(const planning::Study* study) {
  return {study, study != nullptr ? 1U : 0U};
}

report::Studies study_asked_for(Results& results, const Parameters& parameters,
                                planning::Selection selection) {
  selection.tail = parameters.choice<planning::Tail>("percentile").value_or(selection.tail);
  return only_study(find_study(results, study_label(results, parameters), std::move(selection)));
}

planning::Tariff tariff_asked_for(const Parameters& parameters) {
  planning::Tariff tariff{.tier = parameters.text("tier").value_or("")};
  for (const std::string& given : parameters.texts("gpu_price")) tariff.take_own_price("gpu_price", given);
  return tariff;
}

// The grids of a static copy, which /plan/controls tells the page of.
struct PlanGrid {
  planning::Targets targets;
  bool has_power = false, has_overlays = false;
  std::vector<double> floors;
  double usual_floor = 0;
};

PlanGrid plan_grid(Results& results, const std::string& label, planning::Tail tail = planning::Tail::p90) {
  const double usual_target = planning::ProfitQuery().target_tokens_per_s;
  PlanGrid grid{.targets = {std::nullopt, {usual_target}, usual_target},
                .floors = {exported_floors.begin(), exported_floors.end()}};
  const planning::Study* study = find_study(results, label, {.tail = tail});
  if (study == nullptr) return grid;
  grid.targets = planning::targets_of(*study, usual_target);
  grid.usual_floor = planning::usual_floor(*study);
  if (std::ranges::count(grid.floors, grid.usual_floor) == 0) grid.floors.push_back(grid.usual_floor);
  for (const planning::Series& series : study->series) {
    grid.has_overlays = grid.has_overlays || series.unofficial();
    for (const planning::Row& knot : series.knots) {
      const auto& power = knot.point->summary.power;
      grid.has_power =
          grid.has_power || (power && power->power_metric_schema_version == records::power_schema_version);
    }
  }
  return grid;
}

json::value plan_controls(Results& results, const Parameters& parameters) {
  const records::Catalog& catalog = results.settings().catalog;
  const std::string label = study_label(results, parameters);
  const PlanGrid grid = plan_grid(
      results, label, parameters.choice<planning::Tail>("percentile").value_or(planning::Tail::p90));
  const auto list = [](const std::vector<double>& values) {
    return json::array(values.begin(), values.end());
  };
  const planning::ProfitQuery usual;
  json::array prices, tiers;
  for (const auto& [input, output] : example_prices)
    prices.emplace_back(json::object{{"input_usd_per_million", input}, {"output_usd_per_million", output}});
  for (const auto& tier : catalog.tiers) tiers.emplace_back(tier.first);

  json::object out;
  out["study"] = label;
  out["least_tokens_per_s"] = grid.targets.range ? json::value(grid.targets.range->first) : json::value();
  out["most_tokens_per_s"] = grid.targets.range ? json::value(grid.targets.range->second) : json::value();
  out["target_tokens_per_s"] = grid.targets.usual;
  out["targets_tokens_per_s"] = list(grid.targets.steps);
  out["utilization_pct"] = usual.utilization_pct;
  out["licence_fee_pct"] = usual.licence_fee_pct;
  out["example_prices"] = std::move(prices);
  out["has_power"] = grid.has_power;
  out["tier"] = catalog.default_tier;
  out["tiers"] = std::move(tiers);
  out["caps_s"] = list(planning::FirstTokenQuery().caps_s);
  out["floor_tokens_per_s"] = grid.usual_floor;
  out["floors_tokens_per_s"] = list(grid.floors);
  return out;
}

json::value plan_profit(Results& results, const Parameters& parameters) {
  planning::ProfitQuery query;
  query.target_tokens_per_s = parameters.number("target").value_or(query.target_tokens_per_s);
  query.utilization_pct = parameters.number("utilization").value_or(query.utilization_pct);
  query.licence_fee_pct = parameters.number("licence_fee").value_or(query.licence_fee_pct);
  query.prices = {parameters.number("input_price"), parameters.number("cached_price"),
                  parameters.number("output_price")};
  query.tariff = tariff_asked_for(parameters);
  query.basis = parameters.choice<planning::Basis>("basis");
  query.power = parameters.choice<planning::PowerMode>("power").value_or(query.power);
  query.hit_rate = parameters.choice<planning::HitRate>("hit_rate").value_or(query.hit_rate);
  const power::Workloads admitted = std::max(query.model.workloads, results.settings().model.workloads);
  query.model = results.settings().model;
  query.model.workloads = admitted;
  const planning::Selection official_only{.overlays = std::vector<std::string>()};
  return report::profit_json(study_asked_for(results, parameters, official_only), results.settings().catalog,
                             query);
}

json::value plan_first_token(Results& results, const Parameters& parameters) {
  planning::FirstTokenQuery query;
  if (!parameters.texts("cap").empty()) query.caps_s = parameters.numbers("cap");
  query.floor_tokens_per_s = parameters.number("floor");
  query.tokens = parameters.choice<planning::Tokens>("tokens").value_or(query.tokens);
  query.tariff = tariff_asked_for(parameters);
  planning::Selection selection;
  if (!parameters.flag("all_overlays")) selection.overlays = parameters.texts("overlay");
  const auto setups = [&](const planning::Study& study) {
    // Setups point into the study, which differs with the overlays.
    const std::string overlays =
        selection.overlays ? compact_json(report::text_list(*selection.overlays)) : "all";
    return results.kept(fmt::format("Setups {} {} {}", word_for(study.tail), overlays, study.label),
                        [&] { return setups_of(results.points(), study, selection); });
  };
  return report::first_token_json(study_asked_for(results, parameters, selection), results.settings().catalog,
                                  query, setups);
}

bool study_holds_point(const planning::Study& study, store::PointId id) {
  return std::ranges::any_of(study.series, [&](const planning::Series& series) {
    return std::ranges::any_of(series.rows, [&](const planning::Row& row) { return row.point->id == id; });
  });
}

json::value plan_cache_reuse(Results& results, const Parameters& parameters) {
  const std::string label = study_label(results, parameters);
  const planning::Study* study = find_study(results, label);
  const auto id = parameters.integer("point");
  if (id && study != nullptr && !study_holds_point(*study, *id)) {
    const StudyPoints* home = study_of_point(results, *id);
    const std::string run = home != nullptr && home->label == label ? results.point(*id).run.id : "";
    if (!run.empty()) study = find_study(results, label, {.runs = {run}});
  }
  return report::cache_reuse_json(only_study(study), results.settings().catalog);
}

using PlanTargets = std::vector<std::string>;

PlanTargets for_each_study(Results& results, std::string_view path) {
  PlanTargets targets;
  for (const StudyPoints& study : study_points(results))
    targets.push_back(target_of(path, {{"study", study.label}}));
  return targets;
}

std::vector<std::string> grid_words(const std::vector<double>& values) {
  std::vector<std::string> words;
  words.reserve(values.size());
  for (const double value : values) words.push_back(fmt::format("{}", value));
  return words;
}

std::vector<std::string> tier_words(Results& results) {
  std::vector<std::string> words;
  for (const auto& tier : results.settings().catalog.tiers) words.push_back(tier.first);
  return words;
}

PlanTargets exported_profits(Results& results) {
  PlanTargets targets;
  for (const StudyPoints& study : study_points(results)) {
    const PlanGrid grid = plan_grid(results, study.label);
    const PlanAxes axes{{"target", grid_words(grid.targets.steps)}, {"tier", tier_words(results)}};
    // The rows of `compare` serve either kind of power alone, too.
    for (const auto& [basis, power] : {std::pair("chip-hour", "provisioned"),
                                       std::pair("gw-year", grid.has_power ? "compare" : "provisioned")}) {
      for (const auto& [input, output] : example_prices) {
        add_grid(targets, "/plan/profit",
                 {{"study", study.label},
                  {"basis", basis},
                  {"power", power},
                  {"input_price", fmt::format("{}", input)},
                  {"output_price", fmt::format("{}", output)}},
                 axes);
      }
    }
  }
  return targets;
}

PlanTargets exported_first_tokens(Results& results) {
  PlanTargets targets;
  for (const StudyPoints& study : study_points(results)) {
    const PlanGrid grid = plan_grid(results, study.label);
    PlanAxes axes{{"all_overlays", std::vector<std::string>(1, "false")},
                  {"floor", grid_words(grid.floors)},
                  {"tier", tier_words(results)},
                  {"tokens", {"total", "input", "output"}}};
    if (grid.has_overlays) axes.front().second.emplace_back("true");
    add_grid(targets, "/plan/first-token", {{"study", study.label}}, axes);
  }
  return targets;
}

}  // namespace

Routes planning_routes() {
  return {
      {"/plan/controls", plan_controls, [](Results& all) { return for_each_study(all, "/plan/controls"); }},
      {"/plan/profit", plan_profit, exported_profits},
      {"/plan/first-token", plan_first_token, exported_first_tokens},
      {"/plan/cache-reuse", plan_cache_reuse,
       [](Results& all) { return for_each_study(all, "/plan/cache-reuse"); }}};
}

}  // namespace wattmark::api
