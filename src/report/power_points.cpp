#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "planning/labels.hpp"
#include "report/power_view.hpp"
#include "report/table.hpp"
#include "telemetry/role_energy.hpp"

// Stored points' power, for the terminal.
namespace wattmark::report {
namespace {

std::string power_figure(const power::Derived<power::Figure>& derived, int decimals) {
  const auto* figure = std::get_if<power::Figure>(&derived);
  if (figure == nullptr) return absent_mark;
  if (decimals > 1 && figure->value < 0.1) return fmt::format("{:.3g}", figure->value);
  return fmt::format("{:.{}f}", figure->value, decimals);
}

std::string power_band(const power::Derived<power::Figure>& derived, int decimals) {
  const auto* figure = std::get_if<power::Figure>(&derived);
  if (figure == nullptr) return absent_mark;
  if (!figure->low || !figure->high) return "unknown";
  return power_figure(power::Figure{*figure->low}, decimals) + "-" +
         power_figure(power::Figure{*figure->high}, decimals);
}

std::string power_heading(const records::Point& point) {
  std::vector<std::string> parts{point.case_name, point.deployment.model,
                                 planning::label_of(point.deployment), planning::label_of(point.workload)};
  if (point.deployment.topology.disaggregated == true) parts.emplace_back("disaggregated");
  if (point.deployment.speculation != "none") parts.push_back(point.deployment.speculation);
  if (point.deployment.simulated) parts.emplace_back("SIMULATED");
  std::erase(parts, "");
  return joined(parts, ", ");
}

std::string power_status(const PowerRow& row) {
  std::vector<std::string> words;
  if (const auto* estimate = std::get_if<power::Estimate>(&row.modelled)) {
    words.push_back(fmt::format("PUE {}", estimate->pue));
    if (estimate->basis != power::MeasuredBasis::chassis) words.emplace_back(name_of(estimate->basis));
    if (estimate->extrapolated) words.emplace_back("extrapolated");
    if (estimate->equal_load_assumed) words.emplace_back("equal load assumed");
    if (estimate->single_host_assumed) words.emplace_back("one host assumed");
    if (estimate->outside_validated_workload) words.emplace_back("outside the validated workload");
  } else {
    words.push_back(fmt::format("not modelled: {}", name_of(std::get<power::Refusal>(row.modelled).reason)));
  }
  if (row.boundaries.unvalidated) words.emplace_back("unvalidated watts");
  if (!row.point->summary.verdict.valid) words.emplace_back("invalid point");
  return joined(words, ", ");
}

Table power_table(const PowerReport& report) {
  using power::Boundary;
  Table table{.columns = {{"Point", ""},
                          {"Load", "", Table::Align::left},
                          {"Measured", "W/GPU"},
                          {"of TDP", "%"},
                          {"Modelled", "W/GPU"},
                          {"Band", "W/GPU"},
                          {"Measured", "J/token"},
                          {"TDP", "J/token"},
                          {"All-in", "J/token"},
                          {"Modelled", "J/token"},
                          {"Band", "J/token"},
                          {"Note", "", Table::Align::left}}};
  std::map<std::string, std::size_t> section_of;
  for (const PowerRow& row : report.rows) {
    const auto [entry, is_new] = section_of.try_emplace(power_heading(*row.point), table.sections.size());
    if (is_new) table.sections.push_back({entry->first, {}});
    const power::BoundaryFigures& modelled = row.boundaries.at(Boundary::utility_modeled);
    std::vector<std::string> cells{std::to_string(row.point->id),
                                   planning::label_of(row.point->pressure),
                                   power_figure(row.boundaries.at(Boundary::gpu_measured).w_per_gpu, 1),
                                   power_figure(row.boundaries.percent_of_tdp, 1),
                                   power_figure(modelled.w_per_gpu, 1),
                                   power_band(modelled.w_per_gpu, 0)};
    for (const power::BoundaryFigures& boundary : row.boundaries.figures)
      cells.push_back(power_figure(boundary.joules_per_output_token, 3));
    cells.push_back(power_band(modelled.joules_per_output_token, 2));
    cells.push_back(power_status(row));
    table.sections[entry->second].rows.push_back(std::move(cells));
  }
  return table;
}

std::string power_footer(const PowerReport& report) {
  std::map<power::Reason, std::pair<std::size_t, const PowerRow*>> refused;
  std::vector<std::string> notes;
  std::set<std::string> profiles;
  std::size_t modelled = 0;
  for (const PowerRow& row : report.rows) {
    if (const auto* refusal = std::get_if<power::Refusal>(&row.modelled)) {
      ++refused.try_emplace(refusal->reason, 0, &row).first->second.first;
      continue;
    }
    ++modelled;
    const auto& estimate = std::get<power::Estimate>(row.modelled);
    profiles.insert(estimate.provenance.profile);
    for (std::string& note : notes_on(estimate)) {
      if (std::ranges::find(notes, note) == notes.end()) notes.push_back(std::move(note));
    }
  }
  std::string text = fmt::format(
      "Modelled is at the utility meter. J/token is per output token. All-in power is from the table {}.\n"
      "{} of {} points are modelled.\n",
      report.catalog->price_table, modelled, report.rows.size());
  for (const auto& [reason, group] : refused) {
    text += fmt::format("  {}: {}, such as point {}: {}\n", name_of(reason), group.first,
                        group.second->point->id, std::get<power::Refusal>(group.second->modelled).detail);
  }
  if (refused.contains(power::Reason::workload)) text += "  --any-workload models other workloads too.\n";
  if (refused.contains(power::Reason::topology))
    text += "  --single-host takes a point with no recorded topology for one engine on one host.\n";
  for (const std::string& note : notes) text += note + '\n';
  if (modelled > 0) {
    const records::PowerModel& model = report.catalog->power_model;
    const std::vector<std::string> names(profiles.begin(), profiles.end());
    text +=
        fmt::format("Profile: {}\n", power::label_of({joined(names, ", "), model.revision, model.sha256}));
  }
  return text;
}

std::string boundaries_text(const power::Boundaries& boundaries) {
  Table table{.columns = {{"Boundary", "", Table::Align::left},
                          {"Power", "W/GPU"},
                          {"Energy", "J/output token"},
                          {"", "", Table::Align::left}},
              .sections = {{}}};
  for (const power::Boundary boundary : power::all_boundaries) {
    const auto& [watts, joules] = boundaries.at(boundary);
    std::string note;
    if (const auto* refusal = std::get_if<power::Refusal>(&joules)) {
      note = fmt::format("{}: {}", name_of(refusal->reason), refusal->detail);
    } else if (boundary == power::Boundary::utility_modeled) {
      note = "band " + power_band(joules, 4);
    } else if (boundary == power::Boundary::gpu_measured && boundaries.unvalidated) {
      note = "unvalidated";
    }
    table.sections[0].rows.push_back(
        {std::string(name_of(boundary)), power_figure(watts, 1), power_figure(joules, 4), note});
  }
  return terminal_table(table);
}

std::string energy_text(const records::Point& point) {
  if (!point.summary.power) return {};
  const records::MeasuredPower& power = *point.summary.power;
  std::vector<std::string> parts;
  for (const auto& [name, joules] : {std::pair{"input token", power.joules_per_input_token},
                                     {"output token", power.joules_per_output_token},
                                     {"token", power.joules_per_total_token},
                                     {"request", power.joules_per_successful_query}}) {
    if (joules) parts.push_back(fmt::format("{:.6g} J per {}", *joules, name));
  }
  std::string text = parts.empty() ? "" : fmt::format("GPU energy: {}\n", joined(parts, ", "));
  if (const auto roles = telemetry::role_energy(power, point.deployment.topology.disaggregated == true)) {
    text += fmt::format("Per output token: prefill {:.6g} J ({:.2f}%) + decode {:.6g} J = {:.6g} J\n",
                        roles->prefill_joules_per_output_token, 100 * roles->prefill_share,
                        roles->decode_joules_per_output_token, roles->total_joules_per_output_token);
  }
  return text;
}

std::string power_details(const PowerRow& row, const records::Catalog& catalog) {
  std::string text = fmt::format(
      "Point {}: {}, {}{}\n\n{}{}\n", row.point->id, terminal_text(power_heading(*row.point)),
      planning::label_of(row.point->pressure), row.point->summary.verdict.valid ? "" : " (invalid)",
      boundaries_text(row.boundaries), energy_text(*row.point));
  if (const auto* estimate = std::get_if<power::Estimate>(&row.modelled)) {
    text += breakdown_text(*estimate, catalog);
  } else {
    const auto& refusal = std::get<power::Refusal>(row.modelled);
    text += fmt::format("Not modelled ({}): {}\n", name_of(refusal.reason), refusal.detail);
  }
  return row.explanation.empty() ? text : text + '\n' + explanation_text(row.explanation);
}

std::string repeated_power_text(const std::vector<RepeatedPower>& repeats) {
  std::string text;
  for (const RepeatedPower& group : repeats) {
    std::vector<std::string> ids;
    ids.reserve(group.ids.size());
    for (const store::PointId id : group.ids) ids.push_back(std::to_string(id));
    text += fmt::format("Mean of the repeats {}: ", joined(ids, ", "));
    if (const auto* refusal = std::get_if<power::Refusal>(&group.average)) {
      text += fmt::format("none, as one is not modelled ({})\n", name_of(refusal->reason));
      continue;
    }
    const auto& [mean, low, high] = std::get<power::RepeatAverage>(group.average);
    text += fmt::format("modelled {:.1f} W/GPU", mean.facility_per_gpu_w);
    if (low && high)
      text += fmt::format(" ({:.1f} to {:.1f})", low->facility_per_gpu_w, high->facility_per_gpu_w);
    text += '\n';
  }
  return text.empty() ? text : '\n' + text;
}

std::string meter_section(const PowerReport& report) {
  if (!report.meter) return {};
  std::string text = '\n' + meter_feeds_text(*report.meter);
  for (const PowerRow& row : report.rows) {
    if (!row.meter || std::holds_alternative<power::Refusal>(row.modelled)) continue;
    text += fmt::format("Point {}: {}", row.point->id, meter_check_text(*row.meter));
  }
  const power::MeterErrors errors = meter_errors(report);
  if (errors.compared < 2) return text;
  return text + fmt::format(
                    "Model's error over {} points: mean {:+.2f}%, mean size {:.2f}%, worst {:+.2f}%; {} "
                    "within the band\n",
                    errors.compared, errors.mean_pct.value(), errors.mean_absolute_pct.value(),
                    errors.worst_pct.value(), errors.within_band);
}

}  // namespace

std::string power_text(const PowerReport& report, bool details) {
  if (report.rows.empty()) return "No points.\n";
  std::vector<std::string> parts;
  if (details) {
    for (const PowerRow& row : report.rows) parts.push_back(power_details(row, *report.catalog));
  } else {
    parts.push_back(terminal_table(power_table(report)) + '\n' + power_footer(report));
  }
  return joined(parts, "\n----\n\n") + repeated_power_text(report.repeats) + meter_section(report);
}

}  // namespace wattmark::report
