#include "report/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/json_absent.hpp"
#include "planning/labels.hpp"
#include "planning/likeness.hpp"
#include "planning/selection.hpp"
#include "report/accuracy.hpp"
#include "report/formats.hpp"
#include "report/job_summary.hpp"
#include "report/point_view.hpp"
#include "report/repeats.hpp"
#include "report/router_cells.hpp"

namespace wattmark::report {
namespace {

using planning::any_glob_matches;

// For points and evaluations.
template <class Result>
bool passes(const Result& result, const Filter& filter) {
  const records::Deployment& deployment = result.deployment;
  const auto names_its_run = [&](const std::string& name) { return planning::names_run(name, result.run); };
  return any_glob_matches(filter.models, deployment.model) &&
         any_glob_matches(filter.cases, result.case_name) &&
         any_glob_matches(filter.hardware, deployment.hardware) &&
         any_glob_matches(filter.engines, deployment.engine) &&
         (filter.runs.empty() || std::ranges::any_of(filter.runs, names_its_run));
}

bool point_passes(const store::StoredPoint& point, const Filter& filter) {
  return (filter.ids.empty() || std::ranges::find(filter.ids, point.id) != filter.ids.end()) &&
         passes(point, filter) && (!filter.valid_only || point.summary.verdict.valid) &&
         (!filter.date || planning::by_end_of(planning::date_of(point), *filter.date));
}

std::vector<store::StoredPoint> without_superseded(std::vector<store::StoredPoint> points) {
  const std::vector<planning::Standing> standings = planning::compare(points).standings;
  std::vector<store::StoredPoint> latest;
  for (std::size_t place = 0; place < points.size(); ++place) {
    if (!standings[place].superseded_by) latest.push_back(std::move(points[place]));
  }
  return latest;
}

json::array point_ids(const Report& report, const std::vector<std::size_t>& places) {
  json::array ids;
  for (const std::size_t place : places) ids.push_back(report.points[place].id);
  return ids;
}

json::object placed_point_json(const Report& report, std::size_t place, const json::object& curve) {
  const planning::Standing& standing = report.comparison.standings[place];
  json::object out = point_json(report.points[place]);
  out["group_id"] = curve.at("group_id");
  out["curve_id"] = curve.at("id");
  out["curve_label"] = curve.at("label");
  out["throughput"] = or_null(planning::frontier_throughput(report.points[place]));
  out["on_frontier"] = standing.on_frontier;
  out["on_curve_frontier"] = standing.on_curve_frontier;
  out["superseded_by"] =
      standing.superseded_by ? json::value(report.points[*standing.superseded_by].id) : nullptr;
  out["note"] = note_on(report, place);
  const records::Point& point = report.points[place];
  out["commit"] = text_or_null(case_field(point, "commit").value_or(point.run.commit));
  out["ci_run"] = text_or_null(case_field(point, "ci_run").value_or(point.run.url));
  return out;
}

json::object curve_json(const Report& report, const planning::Curve& curve, std::size_t id,
                        std::size_t group_id) {
  std::vector<std::size_t> drawn = curve.points;
  std::erase_if(drawn, [&](std::size_t place) {
    return !planning::contends(report.points[place], report.comparison.standings[place]);
  });
  json::object out;
  out["id"] = id;
  out["group_id"] = group_id;
  out["label"] = curve.label;
  out["simulated"] = report.points[curve.points.front()].deployment.simulated;
  out["unofficial"] = report.points[curve.points.front()].run.unofficial;
  out["point_ids"] = point_ids(report, drawn);
  out["frontier_point_ids"] = point_ids(report, curve.frontier);
  return out;
}

json::object group_json(const Report& report, const planning::Group& group, std::size_t id) {
  const records::Point& sample =
      report.points[group.frontier.empty() ? group.curves.front().points.front() : group.frontier.front()];
  json::object out;
  out["id"] = id;
  out["label"] = group.label;
  out["model"] = text_or_null(sample.deployment.model);
  out["workload_label"] = planning::label_of(sample.workload);
  out["simulated"] = sample.deployment.simulated;
  out["per_gpu"] = group.per_gpu;
  out["interactivity_label"] = fmt::format("Output tokens/s per user ({})", interactivity_source(sample));
  out["throughput_label"] = group.per_gpu ? "Total tokens/s per GPU" : "Total tokens/s";
  out["curve_ids"].emplace_array();
  out["frontier_point_ids"] = point_ids(report, group.frontier);
  return out;
}

// Cells have no tokens to speak of, so they get a table of their own.
std::string with_cells(const Report& report, std::string (*cells_text)(std::span<const Cell>),
                       std::string (*points_text)(const Report&)) {
  const std::vector<Cell> cells = router_cells(report.points);
  if (cells.empty()) return points_text(report);
  std::vector<store::StoredPoint> others;
  std::ranges::copy_if(report.points, std::back_inserter(others),
                       [](const store::StoredPoint& point) { return !as_cell(point); });
  return cells_text(cells) + (others.empty() ? "" : "\n" + points_text(make_report(std::move(others))));
}

}  // namespace

Report make_report(std::vector<store::StoredPoint> points, const Filter& filter,
                   std::vector<records::Evaluation> evaluations) {
  std::erase_if(points, [&](const store::StoredPoint& point) { return !point_passes(point, filter); });
  if (filter.latest_only) points = without_superseded(std::move(points));
  std::erase_if(evaluations, [&](const records::Evaluation& evaluation) {
    return !passes(evaluation, filter) ||
           (filter.date && !planning::by_end_of(date_of(evaluation), *filter.date)) ||
           (!filter.ids.empty() && std::ranges::none_of(points, [&](const records::Point& point) {
             return is_evaluation_of(evaluation, point);
           }));
  });
  planning::Comparison comparison = planning::compare(points);
  return {std::move(points), std::move(comparison), std::move(evaluations)};
}

std::string note_on(const Report& report, std::size_t place) {
  const planning::Standing& standing = report.comparison.standings[place];
  const records::Point& point = report.points[place];
  if (!point.summary.verdict.valid) return "invalid";
  if (standing.superseded_by) {
    const store::StoredPoint& successor = report.points[*standing.superseded_by];
    return planning::is_imported(point) ? "replaced by run " + planning::label_of(successor.run)
                                        : fmt::format("superseded by {}", successor.id);
  }
  if (point.run.unofficial) return "unofficial";
  return standing.on_frontier ? "frontier" : "";
}

json::object to_json(const Report& report) {
  json::array points, curves, groups;
  for (const planning::Group& group : report.comparison.groups) {
    json::object group_entry = group_json(report, group, groups.size());
    for (const planning::Curve& curve : group.curves) {
      json::object curve_entry = curve_json(report, curve, curves.size(), groups.size());
      std::map<const store::StoredPoint*, json::value> repeats_of;
      for (const Repeats& repeats : repeats_on_curve(report.points, curve.points)) {
        const json::value described = repeats_json(repeats);
        for (const store::StoredPoint* point : repeats) repeats_of[point] = described;
      }
      for (const std::size_t place : curve.points) {
        json::object point = placed_point_json(report, place, curve_entry);
        point["repeats"] = std::move(repeats_of[&report.points[place]]);
        points.push_back(std::move(point));
      }
      group_entry["curve_ids"].as_array().push_back(curves.size());
      curves.push_back(std::move(curve_entry));
    }
    groups.push_back(std::move(group_entry));
  }
  json::object out;
  out["points"] = std::move(points);
  out["curves"] = std::move(curves);
  out["groups"] = std::move(groups);
  json::array cells;
  for (const Cell& cell : router_cells(report.points)) cells.push_back(to_json(cell));
  if (!cells.empty()) out["cells"] = std::move(cells);
  return out;
}

std::string render(const Report& report, Format format) {
  switch (format) {
    case Format::table:
      return with_cells(report, terminal_cells, terminal_report);
    case Format::markdown:
      return with_cells(report, markdown_cells, markdown_report);
    case Format::csv:
      return csv_report(report);
    case Format::benchmark_action:
      return benchmark_action(report, Better::either);
    case Format::job_summary:
      return job_summary(report.points, case_logs(report.points), max_summary_bytes, report.evaluations);
    case Format::json:
      break;
  }
  return pretty_json(to_json(report));
}

}  // namespace wattmark::report
