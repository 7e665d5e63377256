#include "report/compare/result_set.hpp"

#include <algorithm>

#include "base/timestamp.hpp"
#include "planning/history.hpp"
#include "planning/selection.hpp"
#include "report/json_path.hpp"
#include "store/progress.hpp"

namespace wattmark::report {
namespace {

constexpr std::size_t most_remembered_runs = 1000;

bool is_printed_point(const json::value& value) {
  const auto has_object = [&](const char* key) {
    const json::value* found = member(value, key);
    return found != nullptr && found->is_object();
  };
  return has_object("verdict") && has_object("workload") && has_object("pressure");
}

store::StoredPoint read_printed_point(const json::value& source) {
  store::StoredPoint point;
  const json::object& fields = source.get_object();
  records::from_json(source, point.deployment);
  records::from_json(source, point.summary);
  records::from_json(fields.at("workload"), point.workload);
  records::from_json(fields.at("pressure"), point.pressure);
  if (const json::value* run = member(source, "run")) records::from_json(*run, point.run);
  if (const json::value* id = member(source, "point_id")) point.id = id->to_number<store::PointId>();
  point.case_name = text_at(fields, "case");
  point.imported_from = text_at(fields, "imported_from");
  point.started_at = parse_timestamp(text_at(fields, "started_at")).value_or(WallTime());
  if (const json::value* tags = member(source, "tags")) {
    for (const auto& tag : tags->as_object()) point.tags[std::string(tag.key())] = plain_text(tag.value());
  }
  if (const json::value* intervals = member(source, "within_run"))
    point.plan["within_run"] = within_run_json(within_run_from_json(*intervals));
  return point;
}

bool has_wanted_names(const Result& result, const Filter& filter) {
  const records::Deployment& deployment = result.deployment();
  return planning::any_glob_matches(filter.models, deployment.model) &&
         planning::any_glob_matches(filter.hardware, deployment.hardware) &&
         planning::any_glob_matches(filter.engines, deployment.engine) &&
         (planning::any_glob_matches(filter.cases, std::string(result.case_name())) ||
          (!result.name.empty() && planning::any_glob_matches(filter.cases, result.name)));
}

}  // namespace

ResultSet::ResultSet(std::unique_ptr<store::Store> store, std::vector<store::StoredPoint> printed,
                     const Filter& filter)
    : store_(std::move(store)), printed_(std::move(printed)) {
  if (store_) store_->snapshot([&] { read_store(filter); });
  for (const store::StoredPoint& point : printed_) {
    results_.push_back(result_of(point));
    if (const json::value* intervals = point.plan.if_contains("within_run"))
      results_.back().within_run = [intervals] { return within_run_from_json(*intervals); };
  }
  std::erase_if(results_, [&](const Result& result) { return !has_wanted_names(result, filter); });
}

void ResultSet::read_store(const Filter& filter) {
  points_ = store_->points();
  for (const store::StoredPoint& point : points_) {
    if (planning::search_role(point) == "scout") continue;
    results_.push_back(result_of(point));
    results_.back().within_run = [this, &point] { return within_run(*store_, point); };
  }
  evaluations_ = store::evaluations(*store_);
  for (const store::StoredEvaluation& evaluation : evaluations_) {
    results_.push_back(result_of(evaluation));
    results_.back().answers = [this, &evaluation] { return store::evaluation_items(*store_, evaluation.id); };
  }
  const std::vector<records::NamedFigure> figures = store::figures(*store_);
  for (const TrackedCell& cell : imported_cells(figures)) results_.push_back(result_of(cell));
  for (const records::NamedFigure& figure : figures) {
    // Without a unit it describes a setup, as `_gpu_count` does.
    if (!is_cell_figure(figure) && !figure.unit.empty()) results_.push_back(result_of(figure));
  }

  for (const store::RunProgress& run : store::recent_progress(*store_, wall_now(), most_remembered_runs)) {
    const json::value* cases = value_at(run.document, "cases");
    if (cases == nullptr || !cases->is_array()) continue;
    for (const json::value& one : cases->get_array()) {
      const std::string status(string_member(one, "status").value_or("done"));
      const std::string name(string_member(one, "name").value_or(""));
      if (status == "done" || !planning::any_glob_matches(filter.cases, name)) continue;
      failed_cases_.push_back({run.run_id, run.heard_at, name,
                               std::string(string_member(one, "error").value_or("its status is " + status))});
    }
  }
}

ResultList ResultSet::all() const {
  ResultList list;
  list.reserve(results_.size());
  for (const Result& result : results_) list.push_back(&result);
  return list;
}

std::vector<store::StoredPoint> printed_points(const json::value& document, const std::string& file) {
  std::vector<store::StoredPoint> points;
  const auto take = [&](const json::value& value) {
    if (!is_printed_point(value)) return;
    try {
      points.push_back(read_printed_point(value));
    } catch (const std::exception&) {
      throw InputError({file}, "a result in this file has a value of the wrong kind",
                       "give the JSON as wattmark printed it");
    }
  };
  const auto take_items = [&](const json::value& list) {
    if (list.is_array()) std::ranges::for_each(list.get_array(), take);
  };
  take_items(document);
  if (const json::object* fields = document.if_object()) {
    for (const auto& field : *fields) take_items(field.value());
  }
  // One that lists its repeats is not one more of them.
  if (points.empty()) take(document);
  return points;
}

}  // namespace wattmark::report
