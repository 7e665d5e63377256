#include "report/plan_keys.hpp"

#include <utility>

#include "base/json_absent.hpp"
#include "planning/labels.hpp"
#include "planning/likeness.hpp"
#include "report/json_path.hpp"
#include "report/point_view.hpp"

namespace wattmark::report {

json::object study_json(const planning::Study& study) {
  const records::Point& sample = study.sample();
  const bool other_tail = study.statistic() == "p75" && planning::interactivity_basis(sample) == "p90_itl";
  json::object out;
  out["label"] = study.label;
  out["model"] = text_or_null(sample.deployment.model);
  out["workload"] = to_json(sample.workload);
  out["workload_label"] = planning::label_of(sample.workload);
  out["simulated"] = sample.deployment.simulated;
  out["per_gpu"] = study.per_gpu;
  out["statistic"] = study.statistic();
  out["interactivity_basis"] = other_tail ? "p75_itl" : planning::interactivity_basis(sample);
  out["interactivity_source"] = other_tail ? "p75 ITL" : interactivity_source(sample);
  return out;
}

json::object series_json(const planning::Series& series, const records::Catalog& catalog) {
  const records::Point& sample = *series.sample;
  const records::Hardware* listed = catalog.find(sample.deployment.hardware);
  json::object out;
  out["series"] = series.name;
  out["hardware"] = text_or_null(sample.deployment.hardware);
  out["vendor"] = text_or_null(listed != nullptr ? listed->vendor : "");
  out["engine"] = text_or_null(sample.deployment.engine);
  out["precision"] = text_or_null(sample.deployment.precision);
  out["imported_from"] = text_or_null(sample.imported_from);
  out["unofficial"] = series.unofficial();
  out["date"] = text_or_null(planning::day_label(series.date));
  out["run_id"] = text_or_null(sample.run.id);
  out["run_url"] = text_or_null(sample.run.url);
  json::array& run_ids = out["run_ids"].emplace_array();
  for (const records::Run* run : series.runs) run_ids.emplace_back(run->id);
  out["invalid_points"] = series.invalid_points;
  out["notes"] = text_list(series.notes);
  return out;
}

void add_point_keys(json::object& out, const store::StoredPoint& point) {
  out["point_id"] = point.id;
  out["case"] = text_or_null(point.case_name);
  out["concurrency"] = or_null(point.pressure.concurrency);
  out["pressure_label"] = planning::label_of(point.pressure);
  out["layout_label"] = text_or_null(planning::layout_label(point.deployment));
  out["date"] = text_or_null(planning::day_label(planning::date_of(point)));
  out["run_id"] = text_or_null(point.run.id);
  out["run_url"] = text_or_null(point.run.url);
}

json::object tariff_json(const planning::Tariff& tariff, const records::Catalog& catalog) {
  json::object out, own;
  for (const auto& [hardware, price] : tariff.own_prices) own[hardware.empty() ? "*" : hardware] = price;
  out["price_table"] = catalog.price_table;
  out["tier"] = tariff.tier;
  out["own_usd_per_gpu_hour"] = std::move(own);
  return out;
}

void add_model_inputs(json::object& inputs, const power::Options& options, const records::Catalog& catalog) {
  inputs["pue"] = or_null(options.pue);
  inputs["any_workload"] = options.workloads == power::Workloads::any;
  inputs["single_host"] = options.single_host;
  inputs["power_model_revision"] = catalog.power_model.revision;
  inputs["power_model_sha256"] = catalog.power_model.sha256;
}

}  // namespace wattmark::report
