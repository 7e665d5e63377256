#include "base/json_absent.hpp"
#include "planning/curves.hpp"
#include "planning/labels.hpp"
#include "planning/likeness.hpp"
#include "report/absence.hpp"
#include "report/point_power.hpp"
#include "report/point_view.hpp"

namespace wattmark::report {

std::optional<double> input_tokens_per_s_per_prefill_gpu(const records::Point& point) {
  return planning::per_gpu(point.summary.input_tokens_per_s, {.gpus = point.deployment.prefill_gpus});
}

std::optional<double> output_tokens_per_s_per_decode_gpu(const records::Point& point) {
  return planning::per_gpu(point.summary.output_tokens_per_s, {.gpus = point.deployment.decode_gpus});
}

std::optional<WallTime> start_of(const records::Point& point) {
  return point.started_at == WallTime() ? planning::date_of(point) : point.started_at;
}

json::object point_json(const store::StoredPoint& point) {
  const records::Summary& summary = point.summary;
  json::object out;
  const auto add_all = [&](const json::object& fields) {
    for (const auto& field : fields) out[field.key()] = field.value();
  };

  out["point_id"] = point.id;
  out["case"] = point.case_name;
  add_all(to_json(point.deployment));
  for (const char* name : {"case", "model", "hardware", "engine", "precision"}) {
    if (out[name].as_string().empty()) out[name] = nullptr;
  }
  out["workload"] = to_json(point.workload);
  out["workload_label"] = planning::label_of(point.workload);
  out["pressure"] = to_json(point.pressure);
  out["pressure_label"] = planning::label_of(point.pressure);
  out["concurrency"] = or_null(point.pressure.concurrency);
  const std::optional<WallTime> start = start_of(point);
  out["started_at"] = text_or_null(start ? iso_utc(*start) : "");
  out["seed"] = point.plan.contains("seed") ? point.plan.at("seed") : json::value();
  out["layout_label"] = text_or_null(planning::layout_label(point.deployment));
  out["run"] = point.run.id.empty() ? json::value() : json::value(to_json(point.run));
  out["imported_from"] = text_or_null(point.imported_from);
  json::object& tags = out["tags"].emplace_object();
  for (const auto& [key, value] : point.tags) tags[key] = value;

  add_all(to_json(summary));
  out["power_verdict"] = text_or_null(power_verdict(point));
  out["input_tokens_per_s_per_gpu"] =
      or_null(planning::per_gpu(summary.input_tokens_per_s, point.deployment));
  out["output_tokens_per_s_per_gpu"] =
      or_null(planning::per_gpu(summary.output_tokens_per_s, point.deployment));
  out["total_tokens_per_s_per_gpu"] =
      or_null(planning::per_gpu(summary.total_tokens_per_s, point.deployment));
  if (point.deployment.prefill_gpus && point.deployment.decode_gpus) {
    out["input_tokens_per_s_per_prefill_gpu"] = or_null(input_tokens_per_s_per_prefill_gpu(point));
    out["output_tokens_per_s_per_decode_gpu"] = or_null(output_tokens_per_s_per_decode_gpu(point));
  }

  json::object& absent = out["absent"].emplace_object();
  for (const auto& [key, reason] : absences(point)) absent[key] = reason;
  if (const std::string reason = why_no_power(point); !reason.empty()) absent["power"] = reason;
  return out;
}

}  // namespace wattmark::report
