#pragma once

#include <span>
#include <utility>

#include "planning/chart.hpp"
#include "planning/ruler.hpp"
#include "report/scatter_metrics.hpp"

// A study's points and curves under every metric, for the frontier view. The OpenAPI document has the keys.
namespace wattmark::report {

struct ScatterQuery {
  planning::Selection selection;   // That made the study.
  planning::FrontierQuery common;  // Its x, own prices and power model.
  bool with_superseded = false;
  // For a static copy: six digits, and beside interactivity only the main metrics.
  bool brief = false;
};

// `group` has all the study's points. A null study has no series.
json::object scatter_json(planning::Points points, const planning::Places& group,
                          const planning::Study* study, const records::Catalog& catalog,
                          const ScatterQuery& query);

// A series' curve under each of the metrics that gives it one, with that metric's id.
std::vector<std::pair<std::string, planning::RuledCurve>> scatter_curves(
    const planning::Study& study, const planning::Series& series, const records::Catalog& catalog,
    const planning::FrontierQuery& common, std::span<const ScatterMetric> metrics);

// To that many significant digits, or with 0 to all.
json::value to_digits(std::optional<double> value, int digits);

// What a card or a table row says of a point, whatever the axes.
json::object scatter_point_json(const store::StoredPoint& point);

}  // namespace wattmark::report
