#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>

#include "api/routes/ci_tracks.hpp"
#include "api/routes/families.hpp"
#include "api/routes/point_parts.hpp"
#include "api/studies.hpp"
#include "base/json_absent.hpp"
#include "planning/labels.hpp"
#include "planning/likeness.hpp"
#include "report/compare/pair.hpp"
#include "report/json_path.hpp"
#include "report/point_diff.hpp"
#include "report/point_rerun.hpp"
#include "report/point_trust.hpp"
#include "report/point_view.hpp"
#include "report/power_view.hpp"
#include "store/request_presence.hpp"
#include "store/telemetry.hpp"

namespace wattmark::api {
namespace {

// A static copy holds the diffs between all of these, which grow with the square.
constexpr std::size_t most_points_exported_in_pairs = 24;

std::optional<store::PointId> previous_result(Results& results, store::PointId id) {
  const auto& previous = results.kept("PreviousResults", [&] {
    std::map<store::PointId, store::PointId> ids;
    for (const report::PointTrack& track : tracks_of(results).points) {
      for (const report::TrackedPoint& tracked : track) {
        if (tracked.previous == nullptr) continue;
        for (const store::StoredPoint* repeat : tracked.repeats) ids[repeat->id] = tracked.previous->id;
      }
    }
    return ids;
  });
  const auto found = previous.find(id);
  return found == previous.end() ? std::nullopt : std::optional(found->second);
}

const std::vector<store::PointId>& newest_own_points(Results& results) {
  return results.kept("NewestOwnPoints", [&] {
    std::vector<store::PointId> ids;
    const auto& points = results.points();
    for (auto point = points.rbegin(); point != points.rend() && ids.size() < most_points_exported_in_pairs;
         ++point) {
      if (!planning::is_imported(*point)) ids.push_back(point->id);
    }
    return ids;
  });
}

std::vector<store::PointId> offered_baselines(Results& results, store::PointId id) {
  const auto previous = previous_result(results, id);
  std::vector<store::PointId> ids;
  if (previous) ids.push_back(*previous);
  const auto& own = newest_own_points(results);
  if (std::ranges::find(own, id) == own.end()) return ids;
  for (const store::PointId other : own) {
    if (other != id && other != previous) ids.push_back(other);
  }
  return ids;
}

const store::StoredPoint* listed_point(Results& results, store::PointId id) {
  const auto& points = results.points();
  const auto found = std::ranges::lower_bound(points, id, {}, &store::StoredPoint::id);
  return found != points.end() && found->id == id ? &*found : nullptr;
}

json::object point_name_json(const store::StoredPoint& point) {
  const auto start = report::start_of(point);
  return {{"point_id", point.id},
          {"model", text_or_null(point.deployment.model)},
          {"label", point.case_name.empty() ? planning::label_of(point.deployment) : point.case_name},
          {"pressure_label", planning::label_of(point.pressure)},
          {"started_at", text_or_null(start ? iso_utc(*start) : "")},
          {"simulated", point.deployment.simulated}};
}

json::object point_power_json(const store::StoredPoint& point, std::span<const records::TelemetryLog> logs,
                              const Settings& settings) {
  const report::PowerReport whole = report::power_report({&point, 1}, settings.catalog, settings.model);
  const report::PowerRow& row = whole.rows.front();
  power::Explanation steps = power::explain(point, logs, settings.catalog, row.modelled);
  std::ranges::move(power::explain_boundaries(point, settings.catalog, row.modelled),
                    std::back_inserter(steps));
  json::object out;
  out["boundaries"] = to_json(row.boundaries);
  out["modelled"] = to_json(row.modelled);
  out["explanation"] = to_json(steps);
  return out;
}

json::object point_origin_json(const store::StoredPoint& point) {
  json::object out;
  for (const auto& [key, path] :
       {std::pair{"artifact", "artifact.name"}, {"log_path", "case.log"}, {"slurm_job", "case.slurm_job"}})
    out[key] = text_or_null(report::text_at(point.plan, path));
  out["run_label"] = text_or_null(planning::label_of(point.run));
  return out;
}

json::value point_page(Results& results, const Parameters& parameters) {
  const store::StoredPoint point = point_asked(results, parameters);
  const store::Store& store = *results.store();
  std::string problem;
  const std::vector<records::TelemetryLog> logs = telemetry_of_point(store, point.id, problem);

  json::object out;
  json::object figures = report::point_json(point);
  add_standing(results, point.id, figures);
  out["point"] = std::move(figures);
  const StudyPoints* study = study_of_point(results, point.id);
  out["study"] = text_or_null(study != nullptr ? study->label : "");
  out["trust"] = report::trust_json(point, report::gpu_clocks(point, logs));
  out["power"] = point_power_json(point, logs, results.settings());
  const auto rerun = report::rerun_of(point, logs);
  out["rerun"] = rerun ? json::value(to_json(*rerun)) : json::value();
  out["origin"] = point_origin_json(point);
  out["logs"] = files_json(store::logs_of_point(store, point.id));
  out["series_count"] = logs.size();
  out["telemetry_problem"] = text_or_null(problem);
  out["has_requests"] = store::has_requests(store, point.id);
  out["previous_id"] = or_null(previous_result(results, point.id));
  json::array baselines;
  for (const store::PointId id : offered_baselines(results, point.id))
    baselines.emplace_back(point_name_json(*listed_point(results, id)));
  out["baselines"] = std::move(baselines);
  return out;
}

// With the others that its run measured of its configuration.
report::Repeats run_repeats_of(Results& results, const store::StoredPoint& point) {
  const auto& by_point = results.kept("RunRepeats", [&] {
    std::map<store::PointId, const report::Repeats*> found;
    for (const report::PointTrack& track : tracks_of(results).points) {
      for (const report::TrackedPoint& tracked : track) {
        for (const store::StoredPoint* repeat : tracked.repeats) found[repeat->id] = &tracked.repeats;
      }
    }
    return found;
  });
  const auto found = by_point.find(point.id);
  return found == by_point.end() ? report::Repeats{&point} : *found->second;
}

// As `wattmark compare` gives it for the two points, each with its repeats.
json::object comparison_of(Results& results, const store::StoredPoint& baseline,
                           const store::StoredPoint& point) {
  report::Repeats before = run_repeats_of(results, baseline), after = run_repeats_of(results, point);
  if (before == after) {
    before = {&baseline};
    after = {&point};
  }
  std::deque<report::Result> measured;
  const auto side = [&](const report::Repeats& repeats) {
    report::ResultList list;
    for (const store::StoredPoint* one : repeats) {
      report::Result& result = measured.emplace_back(report::result_of(*one));
      result.within_run = [&results, one] {
        return results.kept(fmt::format("WithinRun {}", one->id),
                            [&] { return report::within_run(*results.store(), *one); });
      };
      list.push_back(&result);
    }
    return list;
  };
  const report::Rules rules;
  report::Pair pair = report::make_pair_of(side(before), side(after));
  if (pair.status == report::Pair::Status::compared) report::judge(pair, rules, rules.false_alarms_pct / 100);
  json::object out = to_json(pair);
  for (const char* key : {"label", "differences"}) out.erase(key);
  out["assumed_noise_pct"] = rules.noise_pct;
  return out;
}

json::value point_difference(Results& results, const Parameters& parameters) {
  const store::StoredPoint baseline = results.point(parameters.integer("baseline").value());
  const store::StoredPoint point = point_asked(results, parameters);
  json::object out = report::diff_json(baseline, point);
  out["comparison"] = comparison_of(results, baseline, point);
  out["baseline"] = point_name_json(baseline);
  return out;
}

std::vector<std::string> every_point_page(Results& results) {
  std::vector<std::string> targets;
  for (const store::StoredPoint& point : results.points())
    targets.push_back(fmt::format("/points/{}", point.id));
  return targets;
}

std::vector<std::string> offered_differences(Results& results) {
  std::vector<std::string> targets;
  for (const store::StoredPoint& point : results.points()) {
    for (const store::PointId baseline : offered_baselines(results, point.id))
      targets.push_back(fmt::format("/points/{}/diff?baseline={}", point.id, baseline));
  }
  return targets;
}

}  // namespace

store::StoredPoint point_asked(Results& results, const Parameters& parameters) {
  return results.point(parameters.integer("id").value());
}

void add_standing(Results& results, store::PointId id, json::object& out) {
  const auto& points = results.points();
  const auto& standings = whole_comparison(results).standings;
  const store::StoredPoint* listed = listed_point(results, id);
  const planning::Standing standing =
      listed != nullptr ? standings[static_cast<std::size_t>(listed - points.data())] : planning::Standing();
  out["on_frontier"] = standing.on_frontier;
  out["superseded_by"] =
      standing.superseded_by ? json::value(points[*standing.superseded_by].id) : json::value();
}

std::vector<records::TelemetryLog> telemetry_of_point(const store::Store& store, store::PointId id,
                                                      std::string& problem) {
  const auto attempt = [&](const auto& read) {
    try {
      read();
    } catch (const Error& error) {
      problem = error.problem();
    }
  };
  std::vector<records::TelemetryLog> logs;
  attempt([&] {
    for (const store::StoredSeries& series : store::series_of_point(store, id)) {
      attempt([&] {
        if (auto log = store::read_series(store, series.id)) logs.push_back(std::move(*log));
      });
    }
  });
  return logs;
}

json::array files_json(const std::vector<store::StoredFile>& files) {
  json::array list;
  for (const store::StoredFile& file : files) {
    if (file.superseded) continue;
    list.emplace_back(json::object{{"file_id", file.id},
                                   {"run_id", file.run_id},
                                   {"attempt", file.attempt},
                                   {"name", file.name},
                                   {"sha256", file.sha256},
                                   {"size_bytes", file.size_bytes}});
  }
  return list;
}

Routes point_routes() {
  Routes routes{{"/points/{id}", point_page, every_point_page},
                {"/points/{id}/diff", point_difference, offered_differences}};
  for (const auto part : {request_routes, run_routes}) {
    for (Route& route : part()) routes.push_back(std::move(route));
  }
  return routes;
}

}  // namespace wattmark::api
