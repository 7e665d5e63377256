#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "api/refusal.hpp"
#include "api/routes/families.hpp"
#include "api/routes/telemetry_drawing.hpp"
#include "api/routes/telemetry_lines.hpp"
#include "base/json_absent.hpp"
#include "base/text.hpp"
#include "store/catalog.hpp"
#include "store/series_names.hpp"
#include "telemetry/findings.hpp"
#include "telemetry/log_notes.hpp"
#include "telemetry/log_time.hpp"
#include "telemetry/power_trace.hpp"

namespace wattmark::api {
namespace {

// Samples in a static copy's charts. Each costs it about 4 bytes.
constexpr std::size_t most_exported_chart_samples = 700'000;

// Each device's statistics by reading, from the digest: only those that have a value.
std::vector<json::object> statistics_by_device(const store::StoredSeries& series) {
  std::map<std::string_view, const json::value*> digests;
  for (const char* list : {"gpus", "cpu_sensors"}) {
    const json::value* devices = series.digest.if_contains(list);
    if (devices == nullptr || !devices->is_array()) continue;
    for (const json::value& device : devices->get_array())
      digests[string_member(device, "id").value_or("")] = &device;
  }
  std::vector<json::object> all;
  for (const store::DeviceEntry& device : series.devices) {
    json::object& statistics = all.emplace_back();
    const auto digest = digests.find(device.id);
    if (digest == digests.end()) continue;
    for (const std::string& reading : device.readings) {
      if (const json::value* figures = member(*digest->second, reading)) statistics[reading] = *figures;
    }
  }
  return all;
}

// The samples of each device, by kind and reading.
std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> charts_of_series(
    const store::StoredSeries& series) {
  std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> charts;
  const std::vector<json::object> statistics = statistics_by_device(series);
  for (std::size_t place = 0; place < series.devices.size(); ++place) {
    for (const auto& reading : statistics[place])
      charts[{series.devices[place].kind, std::string(reading.key())}].push_back(
          series.devices[place].samples);
  }
  return charts;
}

// The windows that a static copy holds of each series. While there is room, the newest first get their
// samples and the usual average, and then the other windows.
using ExportedWindows = std::map<store::SeriesId, std::vector<int>>;

ExportedWindows plan_exported_windows(const Results& results) {
  ExportedWindows plan;
  std::vector<std::pair<store::SeriesId, std::size_t>> costs;
  for (const store::SeriesName& name : store::series_names(*results.store())) {
    std::size_t samples = 0;
    try {
      for (const auto& [chart, sizes] : charts_of_series(stored_series(results, name.id))) {
        const std::size_t most = 2 * usual_columns(results, sizes.size());
        for (const std::size_t size : sizes) samples += std::min(size, most);
        samples += std::min<std::size_t>(sizes.front(), 2 * usual_columns(results, 1));
      }
    } catch (const Error&) {
      continue;  // Its own answer reports that.
    }
    costs.emplace_back(name.id, samples);
  }
  std::reverse(costs.begin(), costs.end());
  std::size_t room = most_exported_chart_samples;
  for (const std::vector<int>& windows : {std::vector<int>{0, 30}, usual_windows_s}) {
    for (const auto& [id, samples] : costs) {
      const std::size_t cost = samples * (windows.size() - plan[id].size());
      if (cost > room) continue;
      room -= cost;
      plan[id] = windows;
    }
  }
  return plan;
}

const ExportedWindows& exported_windows(Results& results) {
  return results.kept("ExportedWindows", [&] { return plan_exported_windows(results); });
}

std::vector<int> windows_of_series(Results& results, const store::StoredSeries& series) {
  std::vector<int> windows = usual_windows_s;
  if (results.settings().exported_at) windows = exported_windows(results).at(series.id);
  if (!stretch_of_series(series) && !windows.empty()) windows = {0};
  return windows;
}

json::value series_list(Results& results, const Parameters& given) {
  const auto point = given.integer("point");
  const auto run_id = given.text("run");
  if (point && run_id) throw InputError("both point and run are given", "give one, or neither for all");
  std::vector<store::SeriesName> names;
  if (point) {
    const store::PointId id = results.point(*point).id;
    names = store::series_names_of_point(*results.store(), id);
  } else if (run_id) {
    const auto run = results.store() != nullptr ? store::find_run(*results.store(), *run_id) : std::nullopt;
    if (!run) throw NotFound(fmt::format("there is no run '{}'", printable(*run_id, 80)), "check its id");
    names = store::series_names_of_run(*results.store(), run->id, run->attempt);
  } else if (results.store() != nullptr) {
    names = store::series_names(*results.store());
  }
  json::array series;
  for (const store::SeriesName& name : names) {
    series.push_back(json::object{
        {"id", name.id}, {"name", name.name}, {"collector", name.collector}, {"run_id", name.run_id}});
  }
  return json::object{{"series", std::move(series)}};
}

std::set<std::string> runs_with_series(const Results& results) {
  std::set<std::string> runs;
  for (const store::SeriesName& name : store::series_names(*results.store())) {
    if (store::find_run(*results.store(), name.run_id)) runs.insert(name.run_id);
  }
  return runs;
}

json::value series_holders(Results& results, const Parameters&) {
  json::array points, runs;
  if (results.store() != nullptr) {
    for (const store::PointId id : store::points_with_series(*results.store())) points.emplace_back(id);
    for (const std::string& id : runs_with_series(results)) runs.emplace_back(id);
  }
  return json::object{{"point_ids", std::move(points)}, {"run_ids", std::move(runs)}};
}

json::array points_of_series(const Results& results, const store::StoredSeries& series, bool dated) {
  json::array points;
  const WallTime origin = origin_of_series(series);
  for (const store::PointId id : series.points) {
    const auto point = results.store()->point(id);
    if (!point) continue;
    const records::Hardware* hardware = results.settings().catalog.find(point->deployment.hardware);
    const auto window = dated ? telemetry::validated_window(*point) : std::nullopt;
    json::object entry{{"point_id", id}, {"simulated", point->deployment.simulated}};
    entry["hardware_name"] = hardware != nullptr ? json::value(hardware->name) : json::value();
    entry["tdp_w"] = hardware != nullptr ? or_null(hardware->tdp_w) : json::value();
    entry["window_start_s"] = window ? json::value(to_seconds(window->start - origin)) : json::value();
    entry["window_end_s"] = window ? json::value(to_seconds(window->end - origin)) : json::value();
    points.push_back(std::move(entry));
  }
  return points;
}

json::value series_outline(Results& results, const Parameters& given) {
  const store::StoredSeries series = asked_series(results, given);
  const auto stretch = stretch_of_series(series);
  const telemetry::LogNotes notes = telemetry::notes_of(series.sidecars).value_or(telemetry::LogNotes());
  const bool dated = stretch && !notes.time_of_day_only;

  json::array chips;
  std::uint64_t most_samples = 1;
  std::vector<json::object> statistics = statistics_by_device(series);
  for (std::size_t place = 0; place < series.devices.size(); ++place) {
    const store::DeviceEntry& device = series.devices[place];
    most_samples = std::max(most_samples, device.samples);
    json::object chip{{"chip", place}, {"id", device.id}, {"kind", device.kind}};
    chip["role"] = text_or_null(device.role);
    chip["statistics"] = std::move(statistics[place]);
    chips.push_back(std::move(chip));
  }
  const std::vector<int> windows = windows_of_series(results, series);
  const json::value* stale = series.digest.if_contains("stale_hosts");

  json::object body{{"id", series.id}, {"name", series.name}, {"collector", series.collector}};
  body["clock"] = dated ? "utc" : stretch ? "time_of_day" : "none";
  body["start_unix"] = dated ? json::value(telemetry::to_unix(origin_of_series(series))) : json::value();
  body["duration_s"] = stretch ? stretch->seconds() : static_cast<double>(most_samples - 1);
  body["time_zone_assumed"] = notes.time_zone_assumed;
  body["skipped_rows"] = series.skipped_rows;
  body["stale_hosts"] = stale != nullptr ? *stale : json::value(json::array_kind);
  body["windows_s"] = json::array(windows.begin(), windows.end());
  body["chips"] = std::move(chips);
  body["points"] = points_of_series(results, series, dated);
  return body;
}

json::value series_findings(Results& results, const Parameters& given) {
  const store::StoredSeries series = asked_series(results, given);
  const WallTime origin = origin_of_series(series);
  json::array chips;
  for (std::size_t place = 0; place < series.devices.size(); ++place) {
    const telemetry::Findings findings =
        telemetry::findings_of(store::read_device(*results.store(), series, place), origin);
    json::object correlations;
    for (const auto& [reading, r] : findings.correlation_with_power)
      correlations[reading] = telemetry::rounded_ratio(r);
    json::array anomalies;
    for (const telemetry::Anomaly& anomaly : findings.anomalies) {
      anomalies.push_back(
          json::object{{"code", anomaly.code}, {"count", anomaly.count}, {"first_s", anomaly.first_s}});
    }
    chips.push_back(json::object{
        {"chip", place}, {"correlation_with_power", correlations}, {"anomalies", std::move(anomalies)}});
  }
  return json::object{{"chips", std::move(chips)}};
}

std::vector<std::string> exported_series_lists(Results& results) {
  std::vector<std::string> targets;
  for (const store::PointId id : store::points_with_series(*results.store()))
    targets.push_back(target_of("/telemetry", {{"point", std::to_string(id)}}));
  for (const std::string& id : runs_with_series(results))
    targets.push_back(target_of("/telemetry", {{"run", id}}));
  return targets;
}

std::vector<std::string> exported_series_outlines(Results& results) {
  std::vector<std::string> targets;
  for (const store::SeriesName& name : store::series_names(*results.store()))
    targets.push_back(fmt::format("/telemetry/series/{}", name.id));
  return targets;
}

std::vector<std::string> exported_series_lines(Results& results) {
  std::vector<std::string> targets;
  for (const auto& planned : exported_windows(results)) {
    const store::StoredSeries series = stored_series(results, planned.first);
    const std::vector<int> windows = windows_of_series(results, series);
    for (const auto& [chart, sizes] : charts_of_series(series)) {
      for (const int window_s : windows) {
        targets.push_back(target_of(
            fmt::format("/telemetry/series/{}/lines", series.id),
            {{"kind", chart.first}, {"reading", chart.second}, {"window_s", std::to_string(window_s)}}));
      }
    }
  }
  return targets;
}

std::vector<std::string> exported_series_findings(Results& results) {
  std::vector<std::string> targets;
  for (const auto& [id, windows] : exported_windows(results)) {
    if (!windows.empty()) targets.push_back(fmt::format("/telemetry/series/{}/findings", id));
  }
  return targets;
}

}  // namespace

Routes telemetry_routes() {
  Routes routes{{"/telemetry", series_list, exported_series_lists},
                {"/telemetry/holders", series_holders,
                 [](Results&) { return std::vector<std::string>{"/telemetry/holders"}; }},
                {"/telemetry/series/{id}", series_outline, exported_series_outlines},
                {"/telemetry/series/{id}/lines", series_lines, exported_series_lines},
                {"/telemetry/series/{id}/findings", series_findings, exported_series_findings}};
  for (const auto family : {telemetry_server_routes, telemetry_timeline_routes}) {
    for (Route& route : family()) routes.push_back(std::move(route));
  }
  return routes;
}

}  // namespace wattmark::api
