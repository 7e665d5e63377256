#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "report/plan.hpp"
#include "report/plan_page.hpp"
#include "report/power_view.hpp"
#include "report/table.hpp"

// A plan for people: a table for each study, with notes under it.
namespace wattmark::report {
namespace {

std::vector<Table::Column> rate_and_cost_columns(const json::value& study, const json::value& inputs) {
  const std::string tokens = word_in(inputs, "tokens");
  if (!study.at("per_gpu").as_bool()) return {{"Per user", "tok/s"}, {"Throughput", tokens + " tok/s"}};
  return {{"Per user", "tok/s"},
          {"Throughput", tokens + " tok/s/GPU"},
          {"Cost", "$/M tok"},
          {"Per MW", "tok/s"},
          {"Provisioned", "J/tok"}};
}

void add_rate_and_cost_cells(std::vector<std::string>& row, const json::value& figures,
                             const json::value& study, const json::value& inputs) {
  const bool per_gpu = study.at("per_gpu").as_bool();
  row.push_back(figure_in(figures, "interactivity_tokens_per_s"));
  row.push_back(
      figure_in(figures, word_in(inputs, "tokens") + (per_gpu ? "_tokens_per_s_per_gpu" : "_tokens_per_s")));
  if (!per_gpu) return;
  row.insert(row.end(),
             {figure_in(figures, "usd_per_million_tokens", 4), figure_in(figures, "tokens_per_s_per_mw", 0),
              figure_in(figures, "provisioned_joules_per_token", 4)});
}

void note_missing_costs(PlanPage& page, const json::value& study, const json::value& series) {
  const std::string name = word_in(series, "series");
  if (!study.at("per_gpu").as_bool())
    return page.note(name, "no cost or power, because the GPU count is unknown");
  if (member(series, "usd_per_gpu_hour") == nullptr)
    page.note(name, "no cost, because its hardware has no price; give --gpu-price or --hardware-file");
  if (member(series, "all_in_kw") == nullptr)
    page.note(name, "no power, because its hardware has no all-in figure; give --hardware-file");
}

void write_readings(PlanPage& page, const json::value& study, const json::value& inputs) {
  Table table{.columns = rate_and_cost_columns(study, inputs)};
  table.columns.insert(table.columns.end(), {{"Concurrency"}, {"From", "", flush_left}});
  Table outside{.columns = {{"Reason", "", flush_left}, {"", "", flush_left}}};
  for (const json::value& series : items_in(study, "series")) {
    if (member(series, "reason") != nullptr) {
      outside.sections.push_back(
          {dated_name(series), {{word_in(series, "reason"), word_in(series, "detail")}}});
      continue;
    }
    const json::value& reading = series.at("reading");
    std::vector<std::string> row;
    add_rate_and_cost_cells(row, reading, study, inputs);
    row.push_back(exact_in(reading, "concurrency"));
    row.push_back(reading.at("interpolated").as_bool()
                      ? fmt::format("between points {} and {}", exact_in(reading, "lower_point_id"),
                                    exact_in(reading, "upper_point_id"))
                      : "point " + exact_in(reading, "lower_point_id"));
    table.sections.push_back({dated_name(series), {row}});
    page.take_notes(word_in(series, "series"), series);
    note_missing_costs(page, study, series);
  }
  page.flat_table(table, "Series");
  page.flush_notes(table.sections.size());
  if (!table.sections.empty() && !outside.sections.empty()) page.gap();
  page.flat_table(outside, "No reading");
}

void write_frontiers(PlanPage& page, const json::value& study, const json::value& inputs) {
  const std::string y = word_in(inputs, "y");
  const bool other_x = word_in(inputs, "x") != "interactivity", other_y = y == "power" || y == "energy";
  const bool banded = other_y && word_in(inputs, "boundary") == "utility-modeled";
  const int decimals = y == "power" ? 1 : 4;
  Table table{.columns = {{"Point"}, {"Load"}, {"Layout", "", flush_left}}};
  std::ranges::move(rate_and_cost_columns(study, inputs), std::back_inserter(table.columns));
  if (other_x) table.columns.push_back({word_in(study, "x_label")});
  if (other_y) table.columns.push_back({word_in(study, "y_label")});
  if (banded) table.columns.push_back({"Band"});

  for (const json::value& series : items_in(study, "series")) {
    const std::string name = word_in(series, "series");
    const json::array &points = items_in(series, "points"), &line = items_in(series, "line_point_ids");
    std::map<std::int64_t, const json::value*> by_id;
    for (const json::value& point : points) {
      by_id[point.at("point_id").as_int64()] = &point;
      page.take_notes(name, point);
      if (const std::string why = word_in(point, "absent"); !why.empty())
        page.note(name, "points are left out for " + why.substr(0, why.find(':')));
    }
    page.take_notes(name, series);
    if (line.empty()) continue;
    note_missing_costs(page, study, series);
    Table::Section& section = table.sections.emplace_back();
    section.heading = fmt::format("{} ({} of {} points)", dated_name(series), line.size(), points.size());
    for (const json::value& id : line) {
      const json::value& point = *by_id.at(id.as_int64());
      std::vector<std::string>& row = section.rows.emplace_back();
      row = {compact_json(id), word_in(point, "pressure_label"), or_absent(word_in(point, "layout_label"))};
      add_rate_and_cost_cells(row, point, study, inputs);
      if (other_x) row.push_back(figure_in(point, "x", 3));
      if (other_y) row.push_back(figure_in(point, "y", decimals));
      if (banded) row.push_back(range_in(point, "y_low", "y_high", decimals));
    }
  }
  page.line(fmt::format(
      "The {} of {} against {}.", y == "power" ? "upper envelope" : "frontier", word_in(study, "y_label"),
      other_x ? word_in(study, "x_label") : "1 / " + word_in(study, "interactivity_source")));
  page.table(table, "Series");
  page.flush_notes(items_in(study, "series").size());
}

void write_frontier_caption(PlanPage& page, const json::value& inputs) {
  if (member(inputs, "target_tokens_per_s") != nullptr)
    page.line(fmt::format("Each series at {} tokens/s per user.", exact_in(inputs, "target_tokens_per_s")));
  if (member(inputs, "total_tokens_per_s") != nullptr)
    page.line(fmt::format("Each series at a total throughput of {} tokens/s.",
                          exact_in(inputs, "total_tokens_per_s")));
  if (member(inputs, "budget_usd_per_million") != nullptr) {
    page.line(fmt::format("Each series at the most tokens/s per user that ${} per million {} tokens buys.",
                          exact_in(inputs, "budget_usd_per_million"), word_in(inputs, "tokens")));
  }
  page.line(tariff_text(inputs));
}

void write_profit_caption(PlanPage& page, const json::value& inputs) {
  page.line(fmt::format(
      "Profit per {} at {} tokens/s per user, {}% utilisation and a licence fee of {}% of revenue.",
      word_in(inputs, "basis") == "gw-year" ? "GW-year" : "chip-hour",
      exact_in(inputs, "target_tokens_per_s"), exact_in(inputs, "utilization_pct"),
      exact_in(inputs, "licence_fee_pct")));
  page.line(fmt::format("Per million tokens: ${:g} input, ${:g} cached, ${:g} output. {}",
                        *number_member(inputs, "input_usd_per_million"),
                        *number_member(inputs, "cached_usd_per_million"),
                        *number_member(inputs, "output_usd_per_million"), tariff_text(inputs)));
}

Table profit_table(bool per_gw, bool modelled) {
  const char* unit = per_gw ? "$ billion" : "$";
  Table table{.columns = {{"Total", "tok/s/GPU"}, {"Price", "$/M tok"}}};
  if (per_gw) table.columns.insert(table.columns.end(), {{"Power", "", flush_left}, {"", "kW/GPU"}});
  table.columns.insert(table.columns.end(),
                       {{"Revenue", unit}, {"Cost", unit}, {"Fee", unit}, {"Profit", unit}});
  if (modelled) table.columns.push_back({"Band", unit});
  table.columns.insert(table.columns.end(),
                       {{"Margin", "%"}, {"Break-even", "% busy"}, {"Break-even", "$/M tok"}});
  return table;
}

std::vector<std::string> profit_cells(const json::value& row, bool per_gw, bool modelled) {
  const int decimals = per_gw ? 3 : 4;
  const double scale = per_gw ? 1e-9 : 1;
  std::vector<std::string> cells{figure_in(row.at("reading"), "total_tokens_per_s_per_gpu"),
                                 figure_in(row, "price_usd_per_million", 4)};
  if (per_gw) cells.insert(cells.end(), {word_in(row, "power"), figure_in(row, "kw", 3)});
  for (const char* key : {"revenue_usd", "cost_usd", "fee_usd", "profit_usd"})
    cells.push_back(figure_in(row, key, decimals, scale));
  if (modelled)
    cells.push_back(range_in(row.at("band"), "low_profit_usd", "high_profit_usd", decimals, scale));
  cells.insert(cells.end(), {figure_in(row, "margin_pct"), figure_in(row, "break_even_utilization_pct", 1),
                             figure_in(row, "break_even_usd_per_million", 4)});
  return cells;
}

void note_modelled_power(PlanPage& page, const json::value& row) {
  const json::value* modelled = member(row, "modelled");
  if (modelled == nullptr) return;
  const std::string name = word_in(row, "series");
  page.note(name, fmt::format("Power is from {}, with PUE {} and a reserve of {}; profile {}",
                              word_in(*modelled, "power_basis"), exact_in(*modelled, "pue"),
                              exact_in(*modelled, "reserve"), word_in(*modelled, "system_power_profile")));
}

void write_explanation(PlanPage& page, const json::value& row) {
  power::Explanation steps;
  for (const json::value& step : items_in(row, "explanation")) {
    steps.push_back({word_in(step, "name"), number_member(step, "value"), word_in(step, "unit"),
                     word_in(step, "input"), word_in(step, "source")});
  }
  page.gap();
  page.line(fmt::format("-- {} ({})", dated_name(row), word_in(row, "power")));
  page.verbatim(explanation_text(steps));
}

void name_flags_that_may_help(PlanPage& page, const json::value& study, const json::value& inputs) {
  const auto would_help = [&](const char* input, std::string_view reason) {
    return inputs.at(input) == false &&
           std::ranges::any_of(items_in(study, "rows"),
                               [&](const json::value& row) { return word_in(row, "reason") == reason; });
  };
  if (word_in(inputs, "power") == "provisioned") return;
  if (would_help("any_workload", "outside-power-model"))
    page.line("--any-workload models other workloads too.");
  if (would_help("single_host", "unsupported-power-topology"))
    page.line("--single-host takes a point with no recorded topology for one engine on one host.");
}

void write_profits(PlanPage& page, const json::value& study, const json::value& inputs) {
  const bool per_gw = word_in(inputs, "basis") == "gw-year",
             modelled = word_in(inputs, "power") != "provisioned";
  Table priced = profit_table(per_gw, modelled);
  Table skipped{.columns = {{"Reason", "", flush_left}, {"", "", flush_left}}};
  const auto is_last_of = [](const Table& table, const std::string& name) {
    return !table.sections.empty() && table.sections.back().heading == name;
  };
  for (const json::value& row : items_in(study, "rows")) {
    const std::string name = dated_name(row);
    const bool skip = member(row, "reason") != nullptr, beside_its_twin = is_last_of(priced, name);
    if (skip && !is_last_of(skipped, name)) {
      skipped.sections.push_back({beside_its_twin ? name + " (modelled)" : name,
                                  {{word_in(row, "reason"), word_in(row, "detail")}}});
    }
    if (skip && !beside_its_twin) continue;
    if (!beside_its_twin) priced.sections.push_back({name});
    priced.sections.back().rows.push_back(profit_cells(row, per_gw, modelled));
    page.take_notes(word_in(row, "series"), row);
    note_modelled_power(page, row);
  }
  page.line(fmt::format("Tokens/s per user is 1 / {}.", word_in(study, "interactivity_source")));
  page.flat_table(priced, "Series");
  page.flush_notes(priced.sections.size());
  if (!priced.sections.empty() && !skipped.sections.empty()) page.gap();
  page.flat_table(skipped, "Not priced");
  name_flags_that_may_help(page, study, inputs);
  for (const json::value& row : items_in(study, "rows")) {
    if (member(row, "explanation") != nullptr) write_explanation(page, row);
  }
}

void write_first_token(PlanPage& page, const json::value& study, const json::value& inputs) {
  page.line(fmt::format("Of {} official points, the cheapest with at least {} tokens/s per user (1 / {}).",
                        exact_in(study, "official_rows"), exact_in(study, "floor_tokens_per_s"),
                        word_in(study, "interactivity_source")));
  if (member(study, "reason") != nullptr)
    return page.line(fmt::format("No winner ({}): {}.", word_in(study, "reason"), word_in(study, "detail")));
  Table table{.columns = {{"Vendor", "", flush_left},
                          {"Cost", fmt::format("$/M {} tok", word_in(inputs, "tokens"))},
                          {"Gap", "%"},
                          {"TTFT " + word_in(study, "statistic"), "s"},
                          {"Per user", "tok/s"},
                          {"Series", "", flush_left},
                          {"Point"},
                          {"Load"},
                          {"Layout", "", flush_left}}};
  for (const json::value& cap : items_in(study, "caps")) {
    auto& rows = table.sections.emplace_back(Table::Section{exact_in(cap, "cap_s") + " s"}).rows;
    for (const char* list : {"winners", "overlays"}) {
      for (const json::value& winner : items_in(cap, list)) {
        rows.push_back({word_in(winner, "entrant"), figure_in(winner, "usd_per_million_tokens", 4),
                        rows.empty() ? figure_in(cap, "gap_pct", 1) : "", figure_in(winner, "ttft_s", 3),
                        figure_in(winner, "interactivity_tokens_per_s"), dated_name(winner),
                        exact_in(winner, "point_id"), word_in(winner, "pressure_label"),
                        or_absent(word_in(winner, "layout_label"))});
      }
    }
    if (rows.empty()) rows.emplace_back(table.columns.size(), absent_mark).front() = "none fits";
  }
  page.flat_table(table, "Cap");
}

void write_cache_reuse(PlanPage& page, const json::value& study) {
  Table table{.columns = {{"Point"},
                          {"Load"},
                          {"Layout", "", flush_left},
                          {"GPU", "%"},
                          {"Host", "%"},
                          {"Recomputed", "%"},
                          {"Trace allows", "%"},
                          {"Note", "", flush_left}}};
  for (const json::value& series : items_in(study, "series")) {
    const std::string name = word_in(series, "series");
    if (member(series, "reason") != nullptr) {
      page.note(name, "no cache tiers were recorded");
      continue;
    }
    page.take_notes(name, series);
    Table::Section& section = table.sections.emplace_back(Table::Section{dated_name(series)});
    for (const json::value& point : items_in(series, "points")) {
      const std::string status = word_in(point, "status");
      if (status == "combined")
        page.note(name, "combined: the server does not tell the tiers apart, so GPU holds both");
      section.rows.push_back(
          {exact_in(point, "point_id"), word_in(point, "pressure_label"),
           or_absent(word_in(point, "layout_label")), figure_in(point, "gpu_share", 1, 100),
           status == "combined" ? absent_mark : figure_in(point, "host_share", 1, 100),
           figure_in(point, "recomputed_share", 1, 100), figure_in(point, "theoretical_hit_rate", 1, 100),
           status == "measured" ? "" : status});
    }
  }
  page.table(table, "Series");
  page.flush_notes(items_in(study, "series").size());
}

}  // namespace

std::string plan_text(const json::value& plan, Format table_or_markdown) {
  const json::array& studies = items_in(plan, "studies");
  if (studies.empty()) return "No results.\n";
  const std::string kind = word_in(plan, "plan");
  const json::value& inputs = plan.at("inputs");
  PlanPage page(table_or_markdown == Format::markdown);
  if (kind == "frontier") write_frontier_caption(page, inputs);
  if (kind == "profit") write_profit_caption(page, inputs);
  if (kind == "first-token") page.line(tariff_text(inputs));
  if (kind == "cache-reuse") page.line("Prompt tokens, by where they came from.");
  for (const json::value& study : studies) {
    page.heading(word_in(study, "label"));
    if (kind == "frontier")
      (inputs.at("has_reading").as_bool() ? write_readings : write_frontiers)(page, study, inputs);
    if (kind == "profit") write_profits(page, study, inputs);
    if (kind == "first-token") write_first_token(page, study, inputs);
    if (kind == "cache-reuse") write_cache_reuse(page, study);
  }
  page.say_if_several(studies.size());
  return page.text();
}

}  // namespace wattmark::report
