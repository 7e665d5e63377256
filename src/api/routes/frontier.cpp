#include <fmt/core.h>

#include <algorithm>

#include "api/routes/families.hpp"
#include "api/routes/frontier_studies.hpp"
#include "api/studies.hpp"
#include "base/text.hpp"
#include "planning/labels.hpp"
#include "planning/likeness.hpp"
#include "report/rulers.hpp"
#include "report/scatter.hpp"

namespace wattmark::api {
namespace {

planning::Tariff frontier_prices(const Parameters& parameters) {
  planning::Tariff tariff;
  for (const std::string& given : parameters.texts("price")) tariff.take_own_price("price", given);
  return tariff;
}

report::ScatterQuery scatter_asked(const Settings& settings, const Parameters& parameters) {
  report::ScatterQuery query{.brief = settings.exported_at.has_value()};
  for (const std::string& day : parameters.texts("date"))
    query.selection.dates.push_back(planning::parse_day(day));
  query.selection.runs = parameters.texts("run");
  query.selection.by_case = parameters.flag("by_case");
  query.selection.tail = parameters.choice<planning::Tail>("percentile").value();
  query.common.x = parameters.choice<planning::XAxis>("x").value();
  query.common.tariff = frontier_prices(parameters);
  query.common.model = settings.model;
  return query;
}

json::value frontier_scatter(Results& results, const Parameters& parameters) {
  const Settings& settings = results.settings();
  report::ScatterQuery query = scatter_asked(settings, parameters);
  query.with_superseded = parameters.flag("superseded");
  const std::string label = study_label(results, parameters);
  json::object body =
      report::scatter_json(results.points(), study_points(results, label).places,
                           find_study(results, label, query.selection), settings.catalog, query);
  body["study"] = label;
  return body;
}

// Each ends in its study and its x.
std::vector<Query> exported_scatter_queries(Results& results) {
  const planning::Points points = results.points();
  std::vector<Query> queries;
  for (const StudyPoints& study : study_points(results)) {
    const bool agentic = planning::is_agentic(points[study.places.front()].workload);
    const bool has_own = std::ranges::any_of(
        study.places, [&](std::size_t place) { return !planning::is_imported(points[place]); });
    std::vector<Query> choices(1);
    if (agentic) choices.push_back(Query{std::pair("percentile", "p75")});
    if (has_own) choices.push_back(Query{std::pair("by_case", "true")});
    if (agentic && has_own) choices.push_back({choices[1][0], choices[2][0]});
    for (const Query& choice : choices) {
      for (const std::string_view x : words_of(planning::XAxis())) {
        if (agentic && x == word_for(planning::XAxis::ttft_p99)) continue;
        Query query = choice;
        query.emplace_back("study", study.label);
        query.emplace_back("x", x);
        queries.push_back(std::move(query));
      }
    }
  }
  return queries;
}

std::vector<std::string> exported_scatters(Results& results) {
  std::vector<std::string> targets;
  for (const Query& query : exported_scatter_queries(results))
    targets.push_back(target_of("/frontier", query));
  return targets;
}

json::value frontier_rulers(Results& results, const Parameters& parameters) {
  const report::ScatterQuery query = scatter_asked(results.settings(), parameters);
  return report::rulers_json(
      find_study(results, study_label(results, parameters), query.selection), results.settings().catalog,
      query.common, {parameters.texts("metric"), parameters.texts("series"), parameters.numbers("at")});
}

// What one chart draws together, each in the order of the alphabet. The most used come first.
std::vector<std::vector<std::string>> ruled_charts(const records::Catalog& catalog) {
  std::vector<std::vector<std::string>> charts{
      {"throughput-total"},
      {"cost-total@" + catalog.default_tier},
      {"power-mean"},
      {"energy-output"},
      {"throughput-output"},
      {"per-mw-total"},
      {"cost-output@" + catalog.default_tier},
      {"power-gpu-provisioned", "power-mean", "power-utility-modeled", "power-utility-provisioned"},
      {"energy-gpu-provisioned", "energy-output", "energy-utility-modeled", "energy-utility-provisioned"},
      {"power-decode", "power-mean", "power-prefill"},
      {"energy-decode", "energy-output", "energy-prefill-output"}};
  planning::Study any;
  any.per_gpu = true;
  for (const report::ScatterMetric& metric : report::scatter_metrics(any, catalog, {})) {
    const std::vector<std::string> alone{metric.id};
    if (std::ranges::count(charts, alone) == 0) charts.push_back(alone);
  }
  return charts;
}

// Pairs of curves grow with the square, so a static copy holds what there is room for: each chart against
// interactivity, and the first against latencies too.
std::vector<std::string> exported_rulers(Results& results) {
  constexpr std::size_t most_bytes = 3'000'000, most_tries = 2000;
  const std::vector<Query> scatters = exported_scatter_queries(results);
  const auto charts = ruled_charts(results.settings().catalog);
  std::vector<std::string> targets;
  std::size_t bytes = 0, tries = 0;
  for (const std::vector<std::string>& metrics : charts) {
    for (Query query : scatters) {
      if (&metrics != charts.data() && query.back().second != word_for(planning::XAxis::interactivity))
        continue;
      if (bytes > most_bytes || ++tries > most_tries) return targets;
      for (const std::string& metric : metrics) query.emplace_back("metric", metric);
      std::string target = target_of("/frontier/rulers", query);
      try {
        const json::value answer = answer_target(results, target);
        if (answer.at("pairs").as_array().empty()) continue;
        bytes += compact_json(answer).size();
      } catch (const InputError&) {
        continue;  // The study lacks the metric, or has too many curves.
      }
      targets.push_back(std::move(target));
    }
  }
  return targets;
}

json::value frontier_history(Results& results, const Parameters& parameters) {
  const StudyPoints& study = study_points(results, study_label(results, parameters));
  json::array list;
  for (const std::size_t place : study.places) {
    const store::StoredPoint& point = results.points()[place];
    json::object entry = report::scatter_point_json(point);
    entry["series"] = planning::line_name(point).name;
    entry["interactivity_tokens_per_s"] = or_null(point.summary.interactivity_tokens_per_s);
    entry["total_tokens_per_s"] = or_null(point.summary.total_tokens_per_s);
    entry["output_tokens_per_s"] = or_null(point.summary.output_tokens_per_s);
    const records::MeasuredPower none, &power = point.summary.power ? *point.summary.power : none;
    entry["avg_power_w"] = or_null(power.avg_power_w);
    entry["joules_per_output_token"] = or_null(power.joules_per_output_token);
    list.push_back(std::move(entry));
  }
  json::object body{{"study", study.label}};
  body["points"] = std::move(list);
  return body;
}

std::vector<std::string> exported_histories(Results& results) {
  std::vector<std::string> targets;
  for (const StudyPoints& study : study_points(results))
    targets.push_back(target_of("/frontier/history", {{"study", study.label}}));
  return targets;
}

}  // namespace

Routes frontier_routes() {
  return {{"/studies", list_studies, [](Results&) { return std::vector<std::string>{"/studies"}; }},
          {"/frontier", frontier_scatter, exported_scatters},
          {"/frontier/rulers", frontier_rulers, exported_rulers},
          {"/frontier/history", frontier_history, exported_histories}};
}

}  // namespace wattmark::api
