#include <fmt/core.h>

#include <set>

#include "planning/quantity.hpp"
#include "report/json_path.hpp"
#include "report/plan_page.hpp"
#include "report/sizing.hpp"

// How many racks fit a budget, for people.
namespace wattmark::report {
namespace {

std::string rack_headline(const json::value& count, const std::string& budget) {
  const json::value& fit = items_in(count, "fits").front();
  const std::string name = word_in(count, "name");
  if (member(fit, "gpus") == nullptr)
    return fmt::format("{} has no provisioned power to fit into {}.", name, budget);
  if (member(fit, "racks") == nullptr)
    return fmt::format("{} of provisioned power holds {} of {}.", budget, counted_in(fit, "gpus", "GPU"),
                       name);
  return fmt::format("{} of provisioned power holds {} of {} ({}).", budget,
                     counted_in(fit, "racks", "whole rack"), name, counted_in(fit, "gpus", "GPU"));
}

std::vector<std::string> rack_cells(const json::value& fit) {
  const bool has_figures = member(fit, "gpus") != nullptr;
  const auto factor = [&](const char* key, const char* otherwise) {
    return member(fit, key) != nullptr || !has_figures ? exact_in(fit, key) : std::string(otherwise);
  };
  return {word_in(fit, "basis") + (fit.at("simulated") == true ? " (simulated)" : "") +
              (items_in(fit, "cautions").empty() ? "" : " (!)"),
          exact_in(fit, "racks"),
          exact_in(fit, "fewest_racks"),
          exact_in(fit, "gpus"),
          figure_in(fit, "kw_per_rack"),
          figure_in(fit, "kw_per_gpu", 3),
          figure_in(fit, "used_kw", 1),
          figure_in(fit, "left_kw", 1),
          factor("pue", "within"),
          factor("reserve", "none")};
}

void note_rack_fit(PlanPage& page, const json::value& count, const json::value& fit) {
  const std::string hardware = word_in(count, "hardware"), basis = word_in(fit, "basis");
  const auto note = [&](const std::string& text) { page.note(hardware, basis + " " + text); };
  // The peak goes through the model, so what stops the one mostly stops the other.
  const json::array& fits = items_in(count, "fits");
  const bool shared =
      (&fit == &fits.at(1) || &fit == &fits.at(2)) && fits.at(1).at("detail") == fits.at(2).at("detail");
  if (member(fit, "reason") != nullptr) {
    page.note(hardware, fmt::format("no {} figure ({}): {}", shared ? "modelled or observed-peak" : basis,
                                    word_in(fit, "reason"), word_in(fit, "detail")));
  }
  if (const json::value* point = member(fit, "point")) {
    note(fmt::format("is from point {} ({}, {}, {}), the highest of {}: {} W a GPU board",
                     exact_in(*point, "point_id"), or_absent(word_in(*point, "model")),
                     word_in(*point, "workload_label"), word_in(*point, "pressure_label"),
                     exact_in(fit, "points"), figure_in(fit, "gpu_board_w", 0)));
  }
  const auto warn = [&](const std::string& text) { page.note(hardware, "(!) " + basis + " " + text); };
  for (const std::string& caution : texts_at(fit.as_object(), "cautions")) {
    if (caution == "above-provisioned") warn("needs more than is provisioned: go by the smaller count");
    if (caution == "outside-validated-workload") warn("is outside the workload that the model was made for");
    if (caution == "hotter-point") {
      warn(
          fmt::format("may be too low: the GPUs of point {0} drew more, but gave no figure here; see "
                      "`wattmark power --point {0} --details`",
                      exact_in(fit, "hotter_point_id")));
    }
  }
}

void note_rack_size(PlanPage& page, const json::value& count) {
  const std::string hardware = word_in(count, "hardware"), origin = word_in(count, "rack_size_from");
  if (origin == "unknown") page.note(hardware, "the size of a rack is unknown; give --gpus-per-rack");
  if (origin == "name")
    page.note(hardware,
              fmt::format("{} GPUs a rack is read from its name", exact_in(count, "gpus_per_rack")));
  if (origin == "assumed") {
    page.note(hardware,
              fmt::format("{} chassis ({} GPUs) a rack is wattmark's assumption; --gpus-per-rack gives yours",
                          planning::assumed_chassis_per_rack, exact_in(count, "gpus_per_rack")));
  }
}

void explain_rack_bases(PlanPage& page, const std::set<std::string>& bases, const json::value& inputs) {
  page.line("The budget and every figure are at the utility meter, cooling included.");
  page.bullet(
      fmt::format("provisioned: the all-in kW a GPU of price table {}, an estimate with host, network and "
                  "cooling within it.",
                  word_in(inputs, "price_table")));
  if (bases.contains("modelled"))
    page.bullet(
        "modelled: the highest mean that the GPUs drew, with the rest of the rack modelled, times PUE and "
        "the reserve.");
  if (bases.contains("observed-peak"))
    page.bullet(
        "observed-peak: the same model at the GPUs' highest sample, times PUE. Spikes between samples are "
        "missed.");
  if (bases.contains("metered-peak")) {
    const json::value& meter = inputs.at("meter");
    page.bullet(fmt::format("metered-peak: {} kW for {} at {}{}. Readings were up to {:g} s apart.",
                            figure_in(meter, "peak_w", 2, 1e-3), counted_in(meter, "gpus", "GPU"),
                            word_in(meter, "peak_at"), word_in(meter, "sees") == "ac" ? ", times PUE" : "",
                            *number_member(meter, "longest_gap_s")));
  }
  if (bases.contains("modelled"))
    page.bullet(fmt::format(
        "The model ({}) was never checked against a meter. Fewest is at the high end of its band.",
        word_in(inputs, "power_model_revision")));
  if (bases.size() > 1)
    page.bullet(
        "All but provisioned leave out the network and hold only for the loads seen: more racks need a power "
        "cap.");
  page.end_facts();
}

}  // namespace

std::string racks_text(const json::value& plan, Format table_or_markdown) {
  const json::array& counts = items_in(plan, "racks");
  const std::string budget = planning::power_label(*number_member(plan.at("inputs"), "power_budget_w"));
  PlanPage page(table_or_markdown == Format::markdown);
  page.line(counts.size() == 1 ? rack_headline(counts.front(), budget)
                               : fmt::format("The whole racks that fit {}.", budget));
  Table table{.columns = {{"Power", "", flush_left},
                          {"Racks"},
                          {"Fewest"},
                          {"GPUs"},
                          {"Per rack", "kW"},
                          {"Per GPU", "kW"},
                          {"Used", "kW"},
                          {"Left", "kW"},
                          {"PUE"},
                          {"Reserve"}}};
  std::set<std::string> bases{"provisioned"};
  for (const json::value& count : counts) {
    Table::Section& section = table.sections.emplace_back(Table::Section{word_in(count, "hardware")});
    note_rack_size(page, count);
    for (const json::value& fit : items_in(count, "fits")) {
      const bool has_figures = member(fit, "gpus") != nullptr;
      if (has_figures) bases.insert(word_in(fit, "basis"));
      if (has_figures || section.rows.empty() || counts.size() == 1) section.rows.push_back(rack_cells(fit));
      note_rack_fit(page, count, fit);
    }
  }
  page.gap();
  page.flat_table(table, "Hardware");
  page.flush_notes(counts.size());
  page.gap();
  explain_rack_bases(page, bases, plan.at("inputs"));
  page.line(fmt::format(
      "For the tokens/s that {} delivers, add a limit: --floor 50 (tokens/s per user) or --slo.", budget));
  return page.text();
}

}  // namespace wattmark::report
