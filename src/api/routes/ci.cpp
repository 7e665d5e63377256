#include <fmt/core.h>

#include <filesystem>
#include <initializer_list>
#include <set>

#include "api/refusal.hpp"
#include "api/routes/ci_tracks.hpp"
#include "api/routes/families.hpp"
#include "base/json_absent.hpp"
#include "base/text.hpp"
#include "planning/likeness.hpp"
#include "report/compare/shifts.hpp"
#include "report/point_view.hpp"
#include "report/router_cells.hpp"

namespace wattmark::api {
namespace {

const Tracks::Platform& asked_platform(Results& results, const Parameters& parameters) {
  const auto& platforms = tracks_of(results).platforms;
  const std::string id = parameters.text("hardware").value_or("");
  const auto found = platforms.find(id);
  if (found == platforms.end())
    throw NotFound(fmt::format("there are no results on '{}'", printable(id, 60)),
                   "/api/v1/ci/hardware lists the hardware");
  return found->second;
}

// Only its name: an exported copy should not show its maker's folders.
std::string log_name_of(Results& results, const store::StoredPoint& point) {
  std::string path = report::case_field(point, "log").value_or("");
  if (planning::is_imported(point)) {
    const std::vector<store::StoredFile> logs = store::logs_of_point(*results.store(), point.id);
    if (!logs.empty()) path = logs.front().name;
  }
  return std::filesystem::path(path).filename();
}

json::object ci_result_json(Results& results, const report::PointTrack& track,
                            const report::TrackedPoint& tracked) {
  json::object out = to_json(tracked);
  out["configuration"] = track.front().point->id;
  out["log"] = text_or_null(log_name_of(results, *tracked.point));
  return out;
}

json::object ci_score_json(const report::ScoreTrack& track, const report::TrackedScore& tracked) {
  json::object out = to_json(tracked);
  out["configuration"] = track.front().evaluation->id;
  return out;
}

json::value ci_hardware(Results& results, const Parameters&) {
  const Tracks& tracks = tracks_of(results);
  json::array platforms;
  for (const auto& [id, platform] : tracks.platforms) {
    std::optional<WallTime> newest;
    for (const report::PointTrack* track : platform.points) newest = std::max(newest, track->back().date);
    for (const report::ScoreTrack* track : platform.scores) newest = std::max(newest, track->back().date);
    json::object out;
    out["id"] = id;
    out["hardware"] = text_or_null(platform.hardware);
    out["simulated"] = platform.simulated;
    out["configurations"] = platform.points.size();
    out["scores"] = platform.scores.size();
    out["date"] = text_or_null(newest ? iso_utc(*newest) : "");
    platforms.push_back(std::move(out));
  }
  json::object out;
  out["hardware"] = std::move(platforms);
  out["router_cells"] = tracks.cells.size();
  return out;
}

// Adds a row to lists of the given keys' values, which are far smaller than a list of objects.
void add_to_columns(json::object& columns, json::object row, std::initializer_list<const char*> keys) {
  for (const char* key : {"severity", "within_spread"}) {
    const json::value* verdict = member(row.at("change"), key);
    json::value copy = verdict != nullptr ? *verdict : json::value();
    row[key] = std::move(copy);
  }
  const auto add = [&](const char* key) {
    json::value& column = columns[key];
    (column.is_array() ? column.as_array() : column.emplace_array()).push_back(row.at(key));
  };
  for (const char* key :
       {"configuration", "model", "engine", "disaggregated", "date", "valid", "severity", "within_spread"})
    add(key);
  for (const char* key : keys) add(key);
}

json::object index_of_platform(const Tracks::Platform& platform) {
  json::object points, scores;
  for (const report::PointTrack* track : platform.points) {
    json::object row = to_json(track->back());
    row["configuration"] = track->front().point->id;
    add_to_columns(points, std::move(row),
                   {"workload_label", "concurrency", "total_tokens_per_s", "total_tokens_per_s_per_gpu",
                    "interactivity_tokens_per_s", "interactivity_basis"});
  }
  for (const report::ScoreTrack* track : platform.scores)
    add_to_columns(scores, ci_score_json(*track, track->back()), {"task", "score", "margin"});
  json::object out;
  out["results"] = std::move(points);
  out["scores"] = std::move(scores);
  return out;
}

json::value ci_index(Results& results, const Parameters& parameters) {
  const Tracks::Platform& platform = asked_platform(results, parameters);
  return results.kept("CiIndex " + parameters.text("hardware").value_or(""),
                      [&] { return index_of_platform(platform); });
}

Tracks::Platform asked_model(Results& results, const Parameters& parameters) {
  const Tracks::Platform& platform = asked_platform(results, parameters);
  const std::string model = parameters.text("model").value_or("");
  Tracks::Platform part;
  for (const report::PointTrack* track : platform.points) {
    if (track->back().point->deployment.model == model) part.points.push_back(track);
  }
  for (const report::ScoreTrack* track : platform.scores) {
    if (track->back().evaluation->deployment.model == model) part.scores.push_back(track);
  }
  if (part.points.empty() && part.scores.empty())
    throw NotFound(fmt::format("this hardware has no results of '{}'", printable(model, 120)),
                   "/api/v1/ci/index lists its models");
  return part;
}

json::value ci_newest(Results& results, const Parameters& parameters) {
  const Tracks::Platform part = asked_model(results, parameters);
  const planning::Points points = results.points();
  planning::Places agentic;
  for (const report::PointTrack* track : part.points) {
    const report::TrackedPoint& newest = track->back();
    if (newest.valid && planning::is_agentic(newest.point->workload))
      agentic.push_back(static_cast<std::size_t>(newest.point - points.data()));
  }
  const auto betters = report::outdone_by(points, agentic);

  json::array rows, scores;
  std::vector<records::Evaluation> evaluations;
  for (const report::ScoreTrack* track : part.scores) {
    scores.push_back(ci_score_json(*track, track->back()));
    for (const report::TrackedScore& one : *track)
      evaluations.push_back(static_cast<const records::Evaluation&>(*one.evaluation));
  }
  for (const report::PointTrack* track : part.points) {
    const store::StoredPoint& point = *track->back().point;
    json::object row = ci_result_json(results, *track, track->back());
    row["accuracy"] = report::score_beside(point, evaluations);
    if (const auto found = betters.find(point.id); found != betters.end())
      row["outdone_by"] = json::array(found->second.begin(), found->second.end());
    rows.push_back(std::move(row));
  }
  json::object out;
  out["results"] = std::move(rows);
  out["scores"] = std::move(scores);
  return out;
}

// Adds the rows of one track, each with the changes of level that began at it.
template <class Entry, class RowOf>
void add_track_rows(json::array& rows, const std::vector<Entry>& track, const RowOf& row_of) {
  const std::vector<report::Result> measured = measured_on(track);
  const report::Shifts shifts = shifts_among(measured);
  for (const Entry& entry : track) {
    json::object row = row_of(entry);
    json::array& own = row["level_changes"].emplace_array();
    for (const report::Shift& shift : shifts.found) {
      if (!entry.run.id.empty() && shift.first->run.id == entry.run.id) own.emplace_back(to_json(shift));
    }
    rows.push_back(std::move(row));
  }
}

json::value ci_history(Results& results, const Parameters& parameters) {
  const Tracks::Platform part = asked_model(results, parameters);
  json::array rows, scores;
  for (const report::PointTrack* track : part.points) {
    add_track_rows(rows, *track,
                   [&](const report::TrackedPoint& one) { return ci_result_json(results, *track, one); });
  }
  for (const report::ScoreTrack* track : part.scores) {
    add_track_rows(scores, *track,
                   [&](const report::TrackedScore& one) { return ci_score_json(*track, one); });
  }
  json::object out;
  out["results"] = std::move(rows);
  out["scores"] = std::move(scores);
  return out;
}

json::value ci_router(Results& results, const Parameters& parameters) {
  const auto topology = parameters.text("history");
  json::array cells;
  for (const report::CellTrack& track : tracks_of(results).cells) {
    if (!topology) cells.push_back(to_json(track.back()));
    if (topology != track.back().topology()) continue;
    add_track_rows(cells, track, [](const report::TrackedCell& cell) { return to_json(cell); });
  }
  json::object out;
  out["cells"] = std::move(cells);
  return out;
}

std::vector<std::string> ci_index_targets(Results& results) {
  std::vector<std::string> targets;
  for (const auto& [id, _] : tracks_of(results).platforms)
    targets.push_back(target_of("/ci/index", {{"hardware", id}}));
  return targets;
}

std::vector<std::string> ci_model_targets(Results& results, std::string_view path) {
  std::vector<std::string> targets;
  for (const auto& [id, platform] : tracks_of(results).platforms) {
    std::set<std::string> models;
    for (const report::PointTrack* track : platform.points)
      models.insert(track->back().point->deployment.model);
    for (const report::ScoreTrack* track : platform.scores)
      models.insert(track->back().evaluation->deployment.model);
    for (const std::string& model : models)
      targets.push_back(target_of(path, {{"hardware", id}, {"model", model}}));
  }
  return targets;
}

std::vector<std::string> ci_router_targets(Results& results) {
  std::set<std::string> targets{"/ci/router"};
  for (const report::CellTrack& track : tracks_of(results).cells)
    targets.insert(target_of("/ci/router", {{"history", track.back().topology()}}));
  return {targets.begin(), targets.end()};
}

}  // namespace

Routes ci_routes() {
  Routes routes = overview_routes();
  routes.push_back(
      {"/ci/hardware", ci_hardware, [](Results&) { return std::vector<std::string>{"/ci/hardware"}; }});
  routes.push_back({"/ci/index", ci_index, ci_index_targets});
  routes.push_back(
      {"/ci/newest", ci_newest, [](Results& results) { return ci_model_targets(results, "/ci/newest"); }});
  routes.push_back(
      {"/ci/history", ci_history, [](Results& results) { return ci_model_targets(results, "/ci/history"); }});
  routes.push_back({"/ci/router", ci_router, ci_router_targets});
  return routes;
}

}  // namespace wattmark::api
