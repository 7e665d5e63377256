#include <array>
#include <utility>

#include "base/json_absent.hpp"
#include "planning/labels.hpp"
#include "report/json_path.hpp"
#include "report/plan_keys.hpp"
#include "report/point_view.hpp"
#include "report/sizing.hpp"

namespace wattmark::report {
namespace {

json::value witness_json(const store::StoredPoint* point) {
  if (point == nullptr) return nullptr;
  json::object out;
  add_point_keys(out, *point);
  out["model"] = text_or_null(point->deployment.model);
  out["workload_label"] = planning::label_of(point->workload);
  return out;
}

json::object rack_fit_json(const planning::RackFit& fit, const planning::RackFit& provisioned) {
  constexpr std::array boundaries{"utility-provisioned", "utility-modeled", "utility-modeled",
                                  "utility-metered"};
  std::vector<std::string> cautions;
  if (fit.kw_per_gpu > provisioned.kw_per_gpu && provisioned.kw_per_gpu)
    cautions.emplace_back("above-provisioned");
  if (fit.hotter_point != nullptr) cautions.emplace_back("hotter-point");
  if (fit.outside_validated_workload) cautions.emplace_back("outside-validated-workload");

  json::object out;
  out["basis"] = planning::word_for(fit.basis);
  out["boundary"] = boundaries.at(static_cast<std::size_t>(fit.basis));
  out["reason"] = text_or_null(fit.reason);
  out["detail"] = text_or_null(fit.detail);
  out["racks"] = or_null(fit.racks);
  out["fewest_racks"] = or_null(fit.fewest_racks);
  out["gpus"] = or_null(fit.gpus);
  out["hosts"] = or_null(fit.hosts);
  out["kw_per_gpu"] = or_null(fit.kw_per_gpu);
  out["kw_per_rack"] = or_null(fit.kw_per_rack);
  out["used_kw"] = or_null(fit.used_kw);
  out["left_kw"] = or_null(fit.left_kw);
  out["pue"] = or_null(fit.pue);
  out["reserve"] = or_null(fit.reserve);
  out["simulated"] = fit.point != nullptr && fit.point->deployment.simulated;
  out["point"] = witness_json(fit.point);
  out["points"] = fit.point != nullptr ? json::value(fit.points) : json::value();
  out["gpu_board_w"] = or_null(fit.gpu_board_w);
  out["hotter_point_id"] = fit.hotter_point != nullptr ? json::value(fit.hotter_point->id) : json::value();
  out["cautions"] = text_list(cautions);
  return out;
}

json::value site_meter_json(const std::optional<planning::SiteMeter>& meter) {
  if (!meter) return nullptr;
  const auto* peak = std::get_if<power::MeterPeak>(&meter->peak);
  json::object out;
  out["sees"] = name_of(meter->boundary);
  out["gpus"] = meter->gpus;
  out["peak_w"] = peak != nullptr ? json::value(peak->watts) : json::value();
  out["peak_at"] = text_or_null(peak != nullptr ? iso_utc(peak->at) : "");
  out["longest_gap_s"] = peak != nullptr ? json::value(to_seconds(peak->longest_gap)) : json::value();
  return out;
}

}  // namespace

json::object racks_json(planning::Points points, const planning::Selection& selection,
                        const records::Catalog& catalog, const planning::RacksQuery& query) {
  json::object inputs;
  inputs["power_budget_w"] = query.budget_w;
  inputs["price_table"] = catalog.price_table;
  inputs["meter"] = site_meter_json(query.meter);
  add_model_inputs(inputs, query.model, catalog);

  json::array counts;
  for (const planning::RackCount& count : count_racks(points, selection, catalog, query)) {
    json::object& entry = counts.emplace_back(json::object_kind).as_object();
    entry["hardware"] = count.hardware->key;
    entry["name"] = count.hardware->name;
    entry["tdp_w"] = or_null(count.hardware->tdp_w);
    entry["gpus_per_host"] = or_null(count.housing.gpus_per_host);
    entry["gpus_per_rack"] = or_null(count.housing.gpus_per_rack);
    entry["rack_size_from"] = planning::word_for(count.housing.origin);
    json::array& fits = entry["fits"].emplace_array();
    for (const planning::RackFit& fit : count.fits) fits.emplace_back(rack_fit_json(fit, count.fits.front()));
  }
  json::object out;
  out["plan"] = "size";
  out["inputs"] = std::move(inputs);
  out["studies"].emplace_array();
  out["racks"] = std::move(counts);
  return out;
}

}  // namespace wattmark::report
