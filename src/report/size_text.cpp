#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "matrix/shell.hpp"
#include "planning/quantity.hpp"
#include "report/json_path.hpp"
#include "report/plan_page.hpp"
#include "report/sizing.hpp"

// A sizing for people: the answer first, then what it beat, then what to measure.
namespace wattmark::report {
namespace {

constexpr std::size_t most_offers_shown = 8;

// "output tokens/s"
std::string demand_unit_text(const json::value& inputs) {
  std::string unit = word_in(inputs, "demand_unit");
  if (!unit.ends_with("-per-s")) return "concurrent " + unit;
  unit.replace(unit.rfind("-per-s"), std::string::npos, "/s");
  std::ranges::replace(unit, '-', ' ');
  return unit;
}

bool fills_budget(const json::value& inputs) {
  return member(inputs, "demand") == nullptr;
}

std::string setup_name(const json::value& offer) {
  const std::string layout = word_in(offer, "layout_label");
  return word_in(offer, "series") + (layout.empty() ? "" : " (" + layout + ")");
}

void write_question(PlanPage& page, const json::value& inputs) {
  std::vector<std::string> terms = texts_at(inputs.as_object(), "slos");
  if (member(inputs, "floor_tokens_per_s") != nullptr)
    terms.push_back(fmt::format("at least {} tokens/s per user", exact_in(inputs, "floor_tokens_per_s")));
  if (number_member(inputs, "least_headroom_pct") > 0.0)
    terms.push_back(exact_in(inputs, "least_headroom_pct") + "% of headroom");
  std::string budget;
  if (const auto watts = number_member(inputs, "power_budget_w"))
    budget = fmt::format("{} of {} power", planning::power_label(*watts), word_in(inputs, "power"));
  std::string question = fmt::format("The most measured {} from {}", demand_unit_text(inputs), budget);
  if (const auto demand = number_member(inputs, "demand")) {
    question =
        fmt::format("The cheapest measured way to serve {:.13g} {}", *demand, demand_unit_text(inputs));
    if (!budget.empty()) terms.push_back("at most " + budget);
  }
  page.line(fmt::format("{}{}{}.", question, terms.empty() ? "" : " with ", joined(terms, ", ")));
  page.line(tariff_text(inputs));
}

std::string fleet_text(const json::value& best) {
  std::string text =
      fmt::format("{}, {}", counted_in(best, "replicas", "replica"), counted_in(best, "gpus", "GPU"));
  if (best.at("gpus") != best.at("gpus_in_use"))
    text += fmt::format(" ({} in use)", exact_in(best, "gpus_in_use"));
  if (member(best, "hosts") != nullptr) text += ", " + counted_in(best, "hosts", "host");
  if (member(best, "racks") != nullptr) text += ", " + counted_in(best, "racks", "rack");
  return text;
}

std::string fleet_power_text(const json::value& best, const json::value& inputs) {
  std::string text = member(best, "provisioned_kw") != nullptr
                         ? figure_in(best, "provisioned_kw", 1) + " kW provisioned at the utility meter"
                         : "no provisioned figure for this hardware";
  if (member(best, "modelled_kw") != nullptr) {
    text += fmt::format("; {} kW modelled, with PUE and a reserve of {}", figure_in(best, "modelled_kw", 1),
                        exact_in(inputs, "reserve"));
  }
  if (member(best, "budget_left_kw") != nullptr)
    text += fmt::format("; {} kW of the budget left", figure_in(best, "budget_left_kw", 1));
  return text;
}

std::string evidence_text(const json::value& best, const json::value& inputs) {
  const std::string text =
      fmt::format("{} {} a replica; ", figure_in(best, "capacity_per_replica"), demand_unit_text(inputs));
  const std::string ids = printable(joined(texts_at(best.as_object(), "repeat_point_ids"), ", "), 80);
  if (number_member(best, "repeats") == 1.0) return text + "point " + ids;
  return text + fmt::format("the worst of points {} (the best gave {})", ids,
                            figure_in(best, "best_capacity_per_replica"));
}

// "0.35 s (p50)", or "unknown (p50: not recorded)".
std::string user_figure_text(const json::value& best, std::string_view key, std::string_view unit,
                             const std::string& statistic, std::string_view absent_key) {
  if (member(best, key) != nullptr) return fmt::format("{} {} ({})", figure_in(best, key), unit, statistic);
  std::string why = word_in(best, absent_key);
  std::ranges::replace(why, '-', ' ');
  return fmt::format("unknown ({}: {})", statistic, why);
}

std::string fleet_cost_text(const json::value& best, const json::value& inputs) {
  if (member(best, "usd_per_hour") == nullptr)
    return "unknown: its hardware has no price; give --gpu-price or --hardware-file";
  std::string text = fmt::format("${} an hour; ${} per million {} tokens", figure_in(best, "usd_per_hour"),
                                 figure_in(best, "usd_per_million_tokens", 4), word_in(inputs, "tokens"));
  if (!fills_budget(inputs) || best.at("gpus") != best.at("gpus_in_use"))
    text += fmt::format(" (${} with every GPU busy)", figure_in(best, "full_load_usd_per_million_tokens", 4));
  return text;
}

std::string headroom_text(const json::value& best) {
  std::string headroom = figure_in(best, "headroom_pct", 1) + "%";
  if (number_member(best, "spare_replicas") > 0.0) {
    headroom +=
        fmt::format("; {}% with the {} that the idle GPUs hold", figure_in(best, "filled_headroom_pct", 1),
                    counted_in(best, "spare_replicas", "replica"));
  }
  return headroom;
}

void write_best_fleet(PlanPage& page, const json::value& study, const json::value& inputs) {
  const json::value& best = study.at("best");
  const std::string lead =
      fills_budget(inputs)
          ? fmt::format("{} {} from", figure_in(best, "fleet_capacity", 0), demand_unit_text(inputs))
          : "Buy";
  page.line(fmt::format("{} {}: {} at {}.", lead, fleet_text(best), setup_name(best),
                        word_in(best, "pressure_label")));
  page.fact("Per user",
            user_figure_text(best, "interactivity_tokens_per_s", "tokens/s",
                             "by " + word_in(study, "interactivity_source"), "interactivity_absent"));
  const std::string caution = word_in(best, "ttft_caution");
  page.fact("TTFT", user_figure_text(best, "ttft_s", "s", word_in(best, "ttft_statistic"), "ttft_absent") +
                        (caution.empty() ? "" : ". " + caution));
  page.fact("Cost", fleet_cost_text(best, inputs));
  page.fact("Power", fleet_power_text(best, inputs));
  if (!fills_budget(inputs)) page.fact("Headroom", headroom_text(best));
  page.fact("Measured", evidence_text(best, inputs));
  for (const json::value& check : items_in(best, "limits"))
    page.fact("Holds", fmt::format("{} at {}", word_in(check, "limit"), figure_in(check, "value")));
  for (const char* list : {"warnings", "notes"}) {
    for (const std::string& text : texts_at(best.as_object(), list)) page.fact("Note", text);
  }
  page.end_facts();
}

void write_other_offers(PlanPage& page, const json::value& study, const json::value& inputs, Listed listed) {
  const bool fills = fills_budget(inputs);
  const std::vector<Table::Column> setup_columns{
      {"Point"}, {"Layout", "", flush_left}, {"Load"}, {"Replicas"}};
  Table serving{.columns = setup_columns}, left_out{.columns = setup_columns};
  serving.columns.insert(serving.columns.end(),
                         {{"GPUs"},
                          {"Racks"},
                          {"Provisioned", "kW"},
                          {"Cost", "$/hour"},
                          {"Cost", fmt::format("$/M {} tok", word_in(inputs, "tokens"))},
                          fills ? Table::Column{"Output", "tok/s"} : Table::Column{"Headroom", "%"},
                          {fills ? "Less" : "Dearer", "%"},
                          {"Per user", "tok/s"},
                          {"TTFT", "s"}});
  left_out.columns.insert(left_out.columns.end(), {{"Reason", "", flush_left}, {"", "", flush_left}});
  bool hides = false;
  for (const json::value& offer : items_in(study, "others")) {
    const bool serves = offer.at("serves").as_bool();
    Table& table = serves ? serving : left_out;
    if (listed == Listed::series_leaders &&
        (offer.at("leads_series") == false || table.sections.size() == most_offers_shown)) {
      hides = true;
      continue;
    }
    std::vector<std::string> row{exact_in(offer, "point_id"), or_absent(word_in(offer, "layout_label")),
                                 word_in(offer, "pressure_label"), exact_in(offer, "replicas")};
    if (serves) {
      row.insert(row.end(),
                 {exact_in(offer, "gpus"), exact_in(offer, "racks"), figure_in(offer, "provisioned_kw", 1),
                  figure_in(offer, "usd_per_hour"), figure_in(offer, "usd_per_million_tokens", 4),
                  fills ? figure_in(offer, "fleet_capacity", 0) : figure_in(offer, "headroom_pct", 1),
                  word_in(offer, "outcome") == "loses-tie"
                      ? "tie"
                      : figure_in(offer, fills ? "shortfall_pct" : "extra_cost_pct", 1),
                  figure_in(offer, "interactivity_tokens_per_s"), figure_in(offer, "ttft_s")});
    } else {
      row.insert(row.end(), {word_in(offer, "outcome"), word_in(offer, "detail")});
    }
    table.sections.push_back({word_in(offer, "series"), {row}});
  }
  for (const auto& [table, title] : {std::pair(&serving, "Runners-up"), std::pair(&left_out, "Left out")}) {
    if (!table->sections.empty()) page.gap();
    page.flat_table(*table, title);
  }
  if (!hides) return;
  std::vector<std::string> counts;
  for (const auto& count : study.at("outcomes").as_object())
    counts.push_back(fmt::format("{} {}", compact_json(count.value()), std::string_view(count.key())));
  page.gap();
  page.line(fmt::format("These are the closest, one of each series; --all lists all {}: {}.",
                        exact_in(study, "setups"), joined(counts, ", ")));
}

void write_next_point(PlanPage& page, const json::value& next) {
  static const std::map<std::string, std::string> grounds{
      {"between", "The limits hold at {} and not at the next load measured."},
      {"higher", "The limits still hold at {}, the highest load measured."},
      {"lower", "A limit is missed at {}, the lightest load measured."},
      {"missing-figure", "At {} it lacks a figure that is limited."},
      {"repeat", "Nothing else looks cheaper, and the answer rests on fewer than three runs at {}."}};
  const json::value& from = next.at("from");
  page.line(fmt::format("Measure next: {} at {}.", setup_name(from), word_in(next, "pressure_label")));
  std::string text =
      fmt::format(fmt::runtime(grounds.at(word_in(next, "kind"))), word_in(from, "pressure_label"));
  if (member(next, "guessed_gpus") != nullptr)
    text += " As a guess, it would need " + counted_in(next, "guessed_gpus", "GPU");
  if (member(next, "might_save_pct") != nullptr)
    text += fmt::format(" and save {}%", figure_in(next, "might_save_pct", 0));
  page.line(text.ends_with('.') ? text : text + '.');

  const json::value* commands = member(next, "commands");
  if (commands == nullptr)
    return page.line("No command can be given: its source does not say how it was run.");
  for (const char* key : {"run_argv", "load_argv"}) {
    const std::vector<std::string> argv = texts_at(commands->as_object(), key);
    if (!argv.empty()) page.code(matrix::shell_command(argv));
  }
  if (member(*commands, "run_argv") != nullptr)
    page.line("The first starts its servers; the second needs them running.");
  for (const std::string& caveat : texts_at(commands->as_object(), "caveats")) {
    if (caveat == "imported")
      page.line("Fill in URL and MODEL. Your own points are sized apart from imported ones.");
    if (caveat == "hidden_values") page.line("Keys are never stored: fill in each (hidden) or ***.");
    if (caveat == "matrix_unknown") page.line("Put your matrix file for MATRIX.");
    if (caveat == "power_source") page.line("Add the --power-* flags to `load` to read its power too.");
  }
}

void write_sized_study(PlanPage& page, const json::value& study, const json::value& inputs, Listed listed) {
  page.heading(word_in(study, "label"));
  if (study.at("simulated") == true)
    page.line("These figures are simulated, and say nothing about real hardware.");
  if (member(study, "best") != nullptr) {
    write_best_fleet(page, study, inputs);
  } else {
    page.line(fmt::format("Nothing measured can be recommended ({}).", word_in(study, "reason")));
  }
  write_other_offers(page, study, inputs, listed);
  if (const json::value* next = member(study, "next_point")) {
    page.gap();
    write_next_point(page, *next);
  }
  if (items_in(study, "assumptions").empty()) return;
  page.gap();
  page.line("wattmark's own assumptions:");
  for (const json::value& assumption : items_in(study, "assumptions"))
    page.bullet(word_in(assumption, "text"));
  page.end_facts();
}

}  // namespace

std::string size_text(const json::value& plan, Format table_or_markdown, Listed listed) {
  const json::array& studies = items_in(plan, "studies");
  if (studies.empty()) return "No results.\n";
  PlanPage page(table_or_markdown == Format::markdown);
  write_question(page, plan.at("inputs"));
  for (const json::value& study : studies) write_sized_study(page, study, plan.at("inputs"), listed);
  page.say_if_several(studies.size());
  return page.text();
}

}  // namespace wattmark::report
