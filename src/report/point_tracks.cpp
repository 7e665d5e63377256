#include "report/point_tracks.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/json_absent.hpp"
#include "planning/curves.hpp"
#include "planning/figures.hpp"
#include "planning/frontier.hpp"
#include "planning/history.hpp"
#include "planning/labels.hpp"
#include "planning/likeness.hpp"
#include "records/point_key.hpp"
#include "report/absence.hpp"
#include "report/point_view.hpp"
#include "report/router_cells.hpp"

namespace wattmark::report {
namespace {

auto point_track_key(const records::Point& point) {
  return std::tuple(point.deployment.model, point.pressure.concurrency, point.pressure.requests_per_s,
                    point.workload.isl, point.workload.osl, track_name(point));
}

void judge_point(PointTrack& track, std::size_t place) {
  if (is_of_unknown_machine(*track[place].point)) return;
  const auto earlier = results_before(track, place, [](const TrackedPoint&) { return true; });
  if (earlier.empty()) return;
  TrackedPoint& tracked = track[place];
  tracked.previous = earlier.front()->point;

  // The first figure of each kind that both have: a mean is never held against a median.
  const auto rate = [&](std::optional<double> records::Summary::*figure) {
    return change_of(tracked, earlier, ChangeIn::percent,
                     [&](const TrackedPoint& one) { return one.point->summary.*figure; });
  };
  const auto tpot = [&](std::optional<double> Distribution::*figure) {
    return change_of(tracked, earlier, ChangeIn::percent, [&](const TrackedPoint& one) {
      const std::optional<Distribution>& all = one.point->summary.tpot_ms;
      return all ? (*all).*figure : std::nullopt;
    });
  };
  const Change total = rate(&records::Summary::total_tokens_per_s), mean = tpot(&Distribution::mean);
  tracked.judgement = judge_speed(total.amount ? total : rate(&records::Summary::output_tokens_per_s),
                                  mean.amount ? mean : tpot(&Distribution::p50));
}

json::object tracked_role_json(const records::Parallelism& role, std::optional<std::uint32_t> gpus) {
  json::object out;
  out["gpus"] = or_null(gpus);
  out["workers"] = or_null(role.workers);
  out["tp"] = or_null(role.tp);
  out["ep"] = or_null(role.ep);
  out["pp"] = or_null(role.pp);
  out["dcp"] = or_null(role.dcp);
  out["dp_attention"] = or_null(role.dp_attention);
  return out;
}

void add_tracked_setup(const records::Point& point, json::object& out) {
  const records::Deployment& deployment = point.deployment;
  const bool split = records::is_disaggregated(deployment);
  const auto driver = point.tags.find("driver");
  const auto image = deployment.settings.find("image");
  out["case"] = text_or_null(point.case_name);
  out["model"] = text_or_null(deployment.model);
  out["hardware"] = text_or_null(deployment.hardware);
  out["engine"] = text_or_null(deployment.engine);
  out["precision"] = text_or_null(deployment.precision);
  out["speculation"] = text_or_null(deployment.speculation);
  out["offload"] = records::offloads(deployment);
  out["fingerprint"] = text_or_null(deployment.fingerprint);
  out["image"] = text_or_null(
      deployment.image.empty() && image != deployment.settings.end() ? image->second : deployment.image);
  out["driver"] = text_or_null(driver == point.tags.end() ? "" : driver->second);
  out["simulated"] = deployment.simulated;
  out["disaggregated"] = split;
  out["layout_label"] = text_or_null(planning::layout_label(deployment));
  out["gpus"] = or_null(deployment.gpus);
  out["prefill"] = nullptr;
  if (split) out["prefill"] = tracked_role_json(deployment.topology.prefill, deployment.prefill_gpus);
  out["decode"] =
      tracked_role_json(deployment.topology.decode, split ? deployment.decode_gpus : deployment.gpus);
  out["workload_label"] = planning::label_of(point.workload);
  out["agentic"] = planning::is_agentic(point.workload);
  out["loop"] = point.pressure.loop;
  out["concurrency"] = or_null(point.pressure.concurrency);
  out["asked_requests_per_s"] = or_null(point.pressure.requests_per_s);
  out["speedup"] = or_null(point.pressure.speedup);
}

void add_tracked_figures(const records::Point& point, json::object& out) {
  const records::Summary& summary = point.summary;
  const auto rate = [&](const std::string& name, std::optional<double> tokens_per_s) {
    out[name + "_tokens_per_s"] = or_null(tokens_per_s);
    out[name + "_tokens_per_s_per_gpu"] = or_null(planning::per_gpu(tokens_per_s, point.deployment));
  };
  const auto latency = [&](const char* key, const std::optional<Distribution>& all) {
    out[key] = nullptr;
    if (!all) return;
    json::object& some = out[key].emplace_object();
    some["mean"] = or_null(all->mean);
    some["p50"] = or_null(all->p50);
    some["p90"] = or_null(all->p90);
    some["p99"] = or_null(all->p99);
  };
  out["interactivity_tokens_per_s"] = or_null(summary.interactivity_tokens_per_s);
  out["interactivity_basis"] = planning::interactivity_basis(point);
  rate("total", summary.total_tokens_per_s);
  rate("input", summary.input_tokens_per_s);
  rate("output", summary.output_tokens_per_s);
  latency("ttft_ms", summary.ttft_ms);
  latency("tpot_ms", summary.tpot_ms);
  latency("e2e_ms", summary.e2e_ms);
  const KnownCounts counts = known_counts(summary);
  out["completed"] = or_null(counts.completed);
  out["failed"] = or_null(counts.failed);
  out["cache_hit_rate"] = or_null(planning::hit_rate_of(point));
  out["reasons"] = json::array(summary.verdict.reasons.begin(), summary.verdict.reasons.end());
}

}  // namespace

std::string track_name(const records::Point& point) {
  std::string name = records::point_key(point);
  const auto add = [&](std::string_view part) { name.append(1, '\0').append(part); };
  const auto add_all = [&](const std::map<std::string, std::string>& settings) {
    for (const auto& [key, value] : settings) {
      add(key);
      add(value);
    }
    add("\n");
  };
  add(point.case_name);
  add(point.pressure.loop);
  add(point.workload.source);
  add_all(point.workload.settings);
  // With no case to name it, only its settings tell one server from another.
  if (point.case_name.empty()) add_all(point.deployment.settings);
  add(point.deployment.simulated ? "simulated" : "");
  add(planning::is_imported(point) ? "imported" : "");
  return name;
}

bool is_of_unknown_machine(const records::Point& point) {
  return planning::is_imported(point) && point.deployment.hardware.empty();
}

std::vector<PointTrack> point_tracks(std::span<const store::StoredPoint> points) {
  std::map<decltype(point_track_key(points.front())), planning::Places> by_key;
  for (std::size_t place = 0; place < points.size(); ++place) {
    const store::StoredPoint& point = points[place];
    if (!point.run.unofficial && !as_cell(point) && planning::search_role(point) != "scout")
      by_key[point_track_key(point)].push_back(place);
  }
  std::vector<PointTrack> tracks;
  tracks.reserve(by_key.size());
  for (const auto& [_, places] : by_key) {
    PointTrack track;
    for (const planning::Places& run : planning::repeats_by_run(points, places)) {
      const store::StoredPoint& point = points[planning::middle_repeat(points, run)];
      track.push_back(
          {{planning::date_of(point), run_with_origin(point), point.summary.verdict.valid}, &point});
      for (const std::size_t place : run) track.back().repeats.push_back(&points[place]);
    }
    settle_track(track, [](const TrackedPoint& one) { return imprint_of(*one.point); });
    for (std::size_t place = 0; place < track.size(); ++place) judge_point(track, place);
    tracks.push_back(std::move(track));
  }
  return tracks;
}

json::object to_json(const TrackedPoint& tracked) {
  json::object out = entry_json(tracked);
  out["point_id"] = tracked.point->id;
  add_tracked_setup(*tracked.point, out);
  add_tracked_figures(*tracked.point, out);
  out["change"] = to_json(tracked.judgement, "throughput_pct");
  out["repeats"] = repeats_json(tracked.repeats);
  out["previous"] = nullptr;
  if (const store::StoredPoint* previous = tracked.previous) {
    const auto date = planning::date_of(*previous);
    json::object& before = out["previous"].emplace_object();
    before["point_id"] = previous->id;
    before["date"] = text_or_null(date ? iso_utc(*date) : "");
    before["same_image"] = previous->deployment.image == tracked.point->deployment.image;
    before["same_settings"] = previous->deployment.settings == tracked.point->deployment.settings;
  }
  return out;
}

std::map<store::PointId, std::vector<store::PointId>> outdone_by(planning::Points points,
                                                                 const planning::Places& places) {
  const auto candidate = [&](std::size_t place) {
    return planning::Candidate{points[place].summary.interactivity_tokens_per_s,
                               planning::frontier_throughput(points[place])};
  };
  std::map<store::PointId, std::vector<store::PointId>> betters;
  for (const planning::Places& group : planning::split_into_groups(points, places)) {
    for (const std::size_t place : group) {
      std::vector<store::PointId>& ids = betters[points[place].id];
      for (const std::size_t other : group) {
        // With the point first, an exact duplicate leaves it standing.
        const std::array pair{candidate(place), candidate(other)};
        if (planning::pareto_frontier(pair) == planning::Places{1}) ids.push_back(points[other].id);
      }
    }
  }
  return betters;
}

}  // namespace wattmark::report
