#include <algorithm>
#include <map>
#include <utility>

#include "base/csv.hpp"
#include "base/json_absent.hpp"
#include "base/text.hpp"
#include "planning/labels.hpp"
#include "report/power_view.hpp"
#include "report/table.hpp"
#include "telemetry/role_energy.hpp"

// Power for programs and spreadsheets. The CSV is the JSON's points, flattened and unrounded.
namespace wattmark::report {
namespace {

json::value role_energy_json(const records::Point& point) {
  if (!point.summary.power) return nullptr;
  const auto split =
      telemetry::role_energy(*point.summary.power, point.deployment.topology.disaggregated == true);
  if (!split) return nullptr;
  return json::object{{"prefill_joules_per_output_token", split->prefill_joules_per_output_token},
                      {"decode_joules_per_output_token", split->decode_joules_per_output_token},
                      {"total_joules_per_output_token", split->total_joules_per_output_token},
                      {"prefill_share", split->prefill_share}};
}

json::object repeated_power_json(const RepeatedPower& repeats) {
  json::object out{{"point_ids", json::array(repeats.ids.begin(), repeats.ids.end())}};
  if (const auto* refusal = std::get_if<power::Refusal>(&repeats.average)) {
    out["status"] = name_of(refusal->reason);
    out["detail"] = refusal->detail;
    return out;
  }
  const auto& average = std::get<power::RepeatAverage>(repeats.average);
  out["status"] = "ok";
  out["mean"] = to_json(average.mean);
  out["low"] = average.low ? json::value(to_json(*average.low)) : json::value();
  out["high"] = average.high ? json::value(to_json(*average.high)) : json::value();
  return out;
}

std::vector<RepeatedPower> repeats_among(const std::vector<PowerRow>& rows) {
  const auto is_modelled = [](const PowerRow* row) {
    return std::holds_alternative<power::Estimate>(row->modelled);
  };
  std::map<std::string, std::vector<const PowerRow*>> alike;
  for (const PowerRow& row : rows) {
    const records::Point& point = *row.point;
    if (!point.summary.verdict.valid) continue;
    const json::array likeness{point.case_name, point.run.unofficial, to_json(point.deployment),
                               to_json(point.workload), to_json(point.pressure)};
    alike[compact_json(likeness)].push_back(&row);
  }
  std::vector<RepeatedPower> repeats;
  for (const auto& [likeness, group] : alike) {
    if (group.size() < 2 || std::ranges::none_of(group, is_modelled)) continue;
    std::vector<store::PointId> ids;
    std::vector<power::Derived<power::Estimate>> estimates;
    for (const PowerRow* row : group) {
      ids.push_back(row->point->id);
      estimates.push_back(row->modelled);
    }
    repeats.push_back({std::move(ids), power::average(estimates)});
  }
  std::ranges::sort(repeats, {}, &RepeatedPower::ids);
  return repeats;
}

struct PowerColumn {
  std::string name, path;
};

// New columns go at the end.
std::vector<PowerColumn> power_columns(bool with_meter) {
  std::vector<PowerColumn> columns;
  const auto add = [&](const std::string& prefix, const std::string& parent, std::string_view keys) {
    for (const std::string_view key : split(keys, ' '))
      columns.push_back({prefix + std::string(key), parent + std::string(key)});
  };
  add("", "",
      "point_id run_id case model hardware engine precision simulated valid gpus workload concurrency "
      "output_tokens_per_s");
  add("", "measured.",
      "power_valid power_metric_schema_version avg_power_w avg_total_gpu_power_w joules_per_input_token "
      "joules_per_total_token joules_per_successful_query prefill_avg_power_w decode_avg_power_w "
      "prefill_joules_per_input_token cpu_power_valid avg_cpu_socket_power_w avg_total_cpu_power_w "
      "total_cpu_energy_j avg_total_module_power_w total_module_energy_j");
  add("cpu_audit_", "measured.power_audit.cpu.", "sensor_kind expected_sockets observed_sockets");
  add("", "role_energy.", "prefill_joules_per_output_token decode_joules_per_output_token prefill_share");
  add("", "modelled.", "status detail");
  add("modelled_", "modelled.", "gpus ac_w ac_per_gpu_w facility_w facility_per_gpu_w");
  add("modelled_low_", "modelled.band.low.", "ac_w ac_per_gpu_w facility_w facility_per_gpu_w");
  add("modelled_high_", "modelled.band.high.", "ac_w ac_per_gpu_w facility_w facility_per_gpu_w");
  add("band_", "modelled.band.", "origin may_overload");
  add("", "modelled.",
      "pue unit_count topology_basis coverage measured_basis sensor_kind telemetry_mark equal_load_assumed "
      "single_host_assumed "
      "outside_validated_workload profile revision sha256");
  add("", "", "model_boundary price_table");
  add("", "boundaries.", "percent_of_tdp unvalidated");
  for (const power::Boundary boundary : power::all_boundaries) {
    std::string key(name_of(boundary));
    std::ranges::replace(key, '-', '_');
    const std::string parent = "boundaries." + key;
    add(key + "_", parent + ".", "w_per_gpu joules_per_output_token");
    columns.push_back({key + "_absent", parent + ".absent.joules_per_output_token.reason"});
  }
  add("utility_modeled_low_", "boundaries.utility_modeled.low.", "joules_per_output_token");
  add("utility_modeled_high_", "boundaries.utility_modeled.high.", "joules_per_output_token");
  if (with_meter) {
    add("meter_", "meter.", "status detail boundary covers");
    add("", "meter.", "meter_w model_w error_w error_pct within_band resolution_w");
  }
  return columns;
}

}  // namespace

PowerReport power_report(std::span<const store::StoredPoint> points, const records::Catalog& catalog,
                         const power::Options& options) {
  PowerReport report{.catalog = &catalog};
  for (const store::StoredPoint& point : points) {
    power::Derived<power::Estimate> modelled = power::estimate(point, catalog, options);
    power::Boundaries boundaries = power::boundaries_of(point, catalog, modelled);
    report.rows.push_back(
        {.point = &point, .modelled = std::move(modelled), .boundaries = std::move(boundaries)});
  }
  report.repeats = repeats_among(report.rows);
  return report;
}

power::MeterErrors meter_errors(const PowerReport& report) {
  std::vector<power::MeterCheck> checks;
  for (const PowerRow& row : report.rows) {
    if (const auto* check = row.meter ? std::get_if<power::MeterCheck>(&*row.meter) : nullptr)
      checks.push_back(*check);
  }
  return power::summarise(checks);
}

json::object to_json(const PowerRow& row) {
  const store::StoredPoint& point = *row.point;
  const records::Deployment& deployment = point.deployment;
  json::object out{{"point_id", point.id}};
  for (const auto& [key, text] : {std::pair{"run_id", &point.run.id},
                                  {"case", &point.case_name},
                                  {"model", &deployment.model},
                                  {"hardware", &deployment.hardware},
                                  {"engine", &deployment.engine},
                                  {"precision", &deployment.precision}}) {
    out[key] = text_or_null(*text);
  }
  out["simulated"] = deployment.simulated;
  out["valid"] = point.summary.verdict.valid;
  out["gpus"] = or_null(deployment.gpus);
  out["workload"] = planning::label_of(point.workload);
  out["concurrency"] = or_null(point.pressure.concurrency);
  out["output_tokens_per_s"] = or_null(point.summary.output_tokens_per_s);
  out["measured"] = point.summary.power ? json::value(to_json(*point.summary.power)) : json::value();
  out["role_energy"] = role_energy_json(point);
  out["modelled"] = to_json(row.modelled);
  out["boundaries"] = to_json(row.boundaries);
  if (!row.explanation.empty()) out["explanation"] = to_json(row.explanation);
  if (row.meter) out["meter"] = to_json(*row.meter);
  return out;
}

json::object to_json(const PowerReport& report) {
  const records::Catalog& catalog = *report.catalog;
  json::array points, repeats;
  for (const PowerRow& row : report.rows) points.emplace_back(to_json(row));
  for (const RepeatedPower& group : report.repeats) repeats.emplace_back(repeated_power_json(group));
  json::object out{{"revision", catalog.power_model.revision},
                   {"sha256", catalog.power_model.sha256},
                   {"price_table", catalog.price_table}};
  out["points"] = std::move(points);
  out["repeats"] = std::move(repeats);
  if (report.meter) {
    json::object meter = to_json(meter_errors(report));
    meter["feeds"] = to_json(*report.meter);
    out["meter"] = std::move(meter);
  }
  return out;
}

std::string power_csv(const PowerReport& report) {
  const std::vector<PowerColumn> columns = power_columns(report.meter.has_value());
  std::string text;
  for (const PowerColumn& column : columns) text += column.name + ',';
  text.back() = '\n';
  for (const PowerRow& row : report.rows) {
    json::value cells = to_json(row);
    cells.as_object()["price_table"] = report.catalog->price_table;
    if (std::holds_alternative<power::Estimate>(row.modelled)) {
      cells.as_object()["model_boundary"] =
          "utility-modeled: GPU hosts, a rack's own switches and PUE; no other hosts or external network";
    }
    for (const PowerColumn& column : columns) text += csv_cell(cells, column.path) + ',';
    text.back() = '\n';
  }
  return text;
}

}  // namespace wattmark::report
