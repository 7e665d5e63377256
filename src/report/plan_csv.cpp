#include "report/plan.hpp"
#include "report/plan_sheet.hpp"

// A plan for spreadsheets: its JSON flattened and unrounded, with every input on every row.
namespace wattmark::report {
namespace {

const std::string rate_columns =
    "interactivity_tokens_per_s,total_tokens_per_s_per_gpu,input_tokens_per_s_per_gpu,"
    "output_tokens_per_s_per_gpu,input_share,cache_hit_rate";
const std::string cost_columns =
    "total_tokens_per_s,usd_per_million_tokens,tokens_per_s_per_mw,provisioned_joules_per_token";
const std::string reading_columns = "concurrency,interpolated,lower_point_id,upper_point_id";

const json::array& list_in(const json::value& object, std::string_view key) {
  return object.at(key).as_array();
}

std::string readings_csv(const json::value& plan) {
  PlanSheet sheet;
  sheet.columns(study_columns)
      .columns(name_columns + "," + run_columns + ",reason,detail,notes,usd_per_gpu_hour,all_in_kw")
      .columns("clamped," + rate_columns + "," + cost_columns + "," + reading_columns)
      .columns(
          "target_tokens_per_s,asked_total_tokens_per_s=total_tokens_per_s,budget_usd_per_million,tokens," +
          tariff_columns);
  for (const json::value& study : list_in(plan, "studies")) {
    for (const json::value& series : list_in(study, "series"))
      sheet.add_row({&study, &series, member(series, "reading"), &plan.at("inputs")});
  }
  return sheet.text();
}

std::string frontier_csv(const json::value& plan) {
  if (plan.at("inputs").at("has_reading").as_bool()) return readings_csv(plan);
  PlanSheet sheet;
  sheet.columns(study_columns + ",x_label,y_label")
      .columns(name_columns + ",usd_per_gpu_hour,all_in_kw")
      .columns(point_columns + ",on_line,x,y,y_low,y_high,absent,notes," + rate_columns + "," + cost_columns)
      .columns("tokens," + tariff_columns +
               ",pue,any_workload,single_host,power_model_revision,power_model_sha256");
  for (const json::value& study : list_in(plan, "studies")) {
    for (const json::value& series : list_in(study, "series")) {
      for (const json::value& point : list_in(series, "points"))
        sheet.add_row({&study, &series, &point, &plan.at("inputs")});
    }
  }
  return sheet.text();
}

std::string profit_csv(const json::value& plan) {
  PlanSheet sheet;
  sheet.columns(study_columns)
      .columns(name_columns + "," + run_columns + ",power,status,reason,detail")
      .columns(
          "basis,target_tokens_per_s,utilization_pct,licence_fee_pct,input_usd_per_million,"
          "cached_usd_per_million,output_usd_per_million,hit_rate,any_workload,single_host," +
          tariff_columns)
      .columns(rate_columns + "," + reading_columns)
      .columns(
          "billed_cache_hit_rate,price_usd_per_million,gross_usd_per_gpu_hour,usd_per_gpu_hour,kw,gpu_hours,"
          "revenue_usd,cost_usd,fee_usd,profit_usd,margin_pct,break_even_utilization_pct,"
          "break_even_usd_per_million,break_even_input_usd_per_million,break_even_cached_usd_per_million,"
          "break_even_output_usd_per_million,band.low_kw,band.high_kw,band.low_profit_usd,"
          "band.high_profit_usd,band_origin=band.origin,modelled.pue,modelled.reserve,"
          "modelled.outside_validated_workload,Power basis=modelled.power_basis,"
          "Power sensor=modelled.power_sensor,System power profile=modelled.system_power_profile,notes");
  for (const json::value& study : list_in(plan, "studies")) {
    for (const json::value& row : list_in(study, "rows"))
      sheet.add_row({&study, &row, &plan.at("inputs"), member(row, "reading"), &row});
  }
  return sheet.text();
}

std::string first_token_csv(const json::value& plan) {
  PlanSheet sheet;
  sheet.columns(study_columns + ",statistic,floor_tokens_per_s,reason")
      .columns("cap_s,gap_pct")
      .columns("entrant," + name_columns + "," + point_columns +
               ",ttft_s,interactivity_tokens_per_s,usd_per_million_tokens")
      .columns("tokens," + tariff_columns);
  for (const json::value& study : list_in(plan, "studies")) {
    for (const json::value& cap : list_in(study, "caps")) {
      const json::array &winners = list_in(cap, "winners"), &overlays = list_in(cap, "overlays");
      if (winners.empty() && overlays.empty()) sheet.add_row({&study, &cap, nullptr, &plan.at("inputs")});
      for (const json::array* list : {&winners, &overlays}) {
        for (const json::value& winner : *list) sheet.add_row({&study, &cap, &winner, &plan.at("inputs")});
      }
    }
  }
  return sheet.text();
}

std::string cache_reuse_csv(const json::value& plan) {
  PlanSheet sheet;
  sheet.columns(study_columns)
      .columns(name_columns)
      .columns(point_columns + ",offload,status,gpu_share,host_share,recomputed_share,theoretical_hit_rate");
  for (const json::value& study : list_in(plan, "studies")) {
    for (const json::value& series : list_in(study, "series")) {
      for (const json::value& point : list_in(series, "points")) sheet.add_row({&study, &series, &point});
    }
  }
  return sheet.text();
}

}  // namespace

std::string plan_csv(const json::value& plan) {
  const auto kind = string_member(plan, "plan");
  if (kind == "frontier") return frontier_csv(plan);
  if (kind == "profit") return profit_csv(plan);
  return kind == "first-token" ? first_token_csv(plan) : cache_reuse_csv(plan);
}

}  // namespace wattmark::report
