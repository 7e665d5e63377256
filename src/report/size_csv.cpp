#include <string>

#include "report/plan_sheet.hpp"
#include "report/sizing.hpp"

namespace wattmark::report {

std::string size_csv(const json::value& plan) {
  PlanSheet sheet;
  sheet.columns(study_columns)
      .columns(
          name_columns + "," + point_columns +
          ",load=pressure_label,outcome,detail,repeats,limits,interactivity_tokens_per_s,gpus_per_replica,"
          "capacity_per_replica,best_capacity_per_replica,replicas,gpus_in_use,gpus,hosts,racks,bought_by,"
          "gpus_per_host,gpus_per_rack,spare_replicas,headroom_pct,filled_headroom_pct,provisioned_kw,"
          "modelled_kw,budget_left_kw,usd_per_gpu_hour,usd_per_hour,extra_cost_pct,usd_per_million_tokens,"
          "full_load_usd_per_million_tokens")
      .columns(
          "demand,demand_unit,least_headroom_pct,slos,floor_tokens_per_s,power_budget_w,power,buy,tokens," +
          tariff_columns + ",pue,reserve,power_model_revision,power_model_sha256")
      .columns(
          "fleet_capacity,shortfall_pct,interactivity_absent,ttft_s,ttft_statistic,ttft_absent,ttft_limited,"
          "ttft_caution");
  for (const json::value& study : plan.at("studies").as_array()) {
    if (const json::value* best = member(study, "best"))
      sheet.add_row({&study, best, &plan.at("inputs"), best});
    for (const json::value& other : study.at("others").as_array())
      sheet.add_row({&study, &other, &plan.at("inputs"), &other});
  }
  return sheet.text();
}

std::string racks_csv(const json::value& plan) {
  PlanSheet sheet;
  sheet.columns("hardware,name,gpus_per_host,gpus_per_rack,rack_size_from")
      .columns(
          "basis,boundary,racks,fewest_racks,gpus,hosts,kw_per_gpu,kw_per_rack,used_kw,left_kw,pue,reserve,"
          "simulated,point.point_id,points,gpu_board_w,hotter_point_id,cautions,reason,detail")
      .columns(
          "power_budget_w,price_table,meter_sees=meter.sees,meter_gpus=meter.gpus,meter_peak_w=meter.peak_w,"
          "power_model_revision,power_model_sha256");
  for (const json::value& count : plan.at("racks").as_array()) {
    for (const json::value& fit : count.at("fits").as_array())
      sheet.add_row({&count, &fit, &plan.at("inputs")});
  }
  return sheet.text();
}

}  // namespace wattmark::report
