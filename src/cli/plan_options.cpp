#include "cli/plan_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "cli/point_filter.hpp"
#include "planning/labels.hpp"

namespace wattmark::cli {
namespace {

void add_series_filter(Command& command, planning::Selection& selection) {
  command.section("Which series (repeat a flag to widen it)");
  add_name_filters(command, selection);
  command.texts("--workload", selection.workloads, "GLOB",
                "Only this workload: 8192/1024, agentic or a trace");
  command.texts("--precision", selection.precisions, "GLOB", "Only this precision");
  command.texts("--series", selection.series, "GLOB", "Only the series of this name");
  add_time_filters(command, selection.runs, "The curves of this run, as it left them",
                   "Each curve as it stood at the end of this UTC day",
                   [&selection](WallTime day) { selection.dates.push_back(day); });
  command.flag("--all-runs", selection.all_runs, "A series for every imported run of each curve");
  command.option("--overlay", "ID|none", "Only this unofficial run beside the official ones",
                 [&selection](const std::string& id) {
                   if (!selection.overlays) selection.overlays.emplace();
                   if (id != "none") selection.overlays->push_back(id);
                 });
  command.flag("--by-case", selection.by_case,
               "A series for each of your own cases, not each hardware and engine");
  command.choice("--percentile", selection.tail, plan_choices<planning::Tail>(),
                 "Of interactivity and latency, for agentic work");
}

template <class Name>
std::string names_in_store(planning::Points points, const Name& name_of_point) {
  std::set<std::string> names;
  for (const records::Point& point : points) names.insert(name_of_point(point));
  names.erase("");
  return names.empty() ? "none" : printable(joined(std::vector(names.begin(), names.end()), ", "), 400);
}

InputError nothing_selected(planning::Points points) {
  using records::Point;
  return {"no series matches the selection",
          fmt::format(
              "the store has these models: {}; workloads: {}; hardware: {}; engines: {}",
              names_in_store(points, [](const Point& point) { return point.deployment.model; }),
              names_in_store(points, [](const Point& point) { return planning::label_of(point.workload); }),
              names_in_store(points, [](const Point& point) { return point.deployment.hardware; }),
              names_in_store(points, [](const Point& point) { return point.deployment.engine; }))};
}

// A misspelt name would leave the table's price in force without a word.
void require_priced_hardware(const planning::Tariff& tariff, const records::Catalog& catalog,
                             planning::Points points) {
  for (const auto& own : tariff.own_prices) {
    const std::string& name = own.first;
    const auto has_it = [&](const records::Point& point) {
      return lowered(point.deployment.hardware) == name;
    };
    if (name.empty() || catalog.find(name) != nullptr || std::ranges::any_of(points, has_it)) continue;
    throw InputError(fmt::format("--gpu-price names unknown hardware '{}'", printable(name, 60)),
                     "the store has " + names_in_store(points, [](const records::Point& point) {
                       return point.deployment.hardware;
                     }));
  }
}

}  // namespace

void PlanOptions::add_output_to(Command& command) {
  using report::Format;
  command.section("Store and output");
  command.text("--db", db, "FILE|URL", "The store");
  command.choice<Format>("--format", format,
                         {{"table", Format::table},
                          {"markdown", Format::markdown},
                          {"csv", Format::csv},
                          {"json", Format::json}},
                         "How to print it");
  command.flag("--json", json, "The same as --format json");
  add_series_filter(command, selection);
}

void PlanOptions::add_costs_to(Command& command) {
  command.section("Hardware and its price");
  command.text("--tier", tariff.tier, "NAME", "Whose price of a GPU-hour: hyperscaler (default) or rental");
  command.option("--gpu-price", "[HARDWARE=]USD",
                 "Your own price of a GPU-hour, for all or one; may be repeated",
                 [this](const std::string& given) { tariff.take_own_price("--gpu-price", given); });
  power.add_to(command);
}

void PlanOptions::note_unless_modelled(bool modelled, const char* remedy) const {
  if (!modelled && (power.pue || power.any_workload || power.single_host))
    fmt::print(stderr, "--pue, --any-workload and --single-host change only modelled power{}.\n", remedy);
}

report::Format PlanOptions::chosen_format() const {
  if (json && format != report::Format::table && format != report::Format::json)
    throw InputError("--json and --format ask for different formats", "give only one of them");
  return json ? report::Format::json : format;
}

std::vector<planning::Study> PlanOptions::studies_in(planning::Points points,
                                                     const records::Catalog& catalog) const {
  require_priced_hardware(tariff, catalog, points);
  std::vector<planning::Study> studies = planning::prepare(points, selection);
  if (studies.empty() && !points.empty()) throw nothing_selected(points);
  return studies;
}

}  // namespace wattmark::cli
