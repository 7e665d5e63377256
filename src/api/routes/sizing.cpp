#include "report/sizing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <iterator>

#include "api/grid.hpp"
#include "api/routes/families.hpp"
#include "api/studies.hpp"
#include "planning/labels.hpp"
#include "planning/quantity.hpp"
#include "report/json_path.hpp"
#include "store/location.hpp"

namespace wattmark::api {
namespace {

using SizeWords = std::vector<std::string>;

// What a static copy can answer, and where a server's page starts. An empty word is no limit.
struct SizeGrid {
  SizeWords demands{"10k", "100k", "1M"}, floors{"", "35", "75"}, slos{""}, budgets{"", "2MW"};
  SizeWords rack_budgets{"500kW", "2MW", "10MW", "100MW", "1GW"};
  std::string floor;
};

SizeGrid size_grid(const planning::Study* study) {
  SizeGrid grid;
  if (study == nullptr) return grid;
  // The usual floor, unless it would leave nothing.
  for (const planning::Series& series : study->series) {
    if (!series.unofficial() && !series.knots.empty() && series.knots.back().interactivity >= 35.0)
      grid.floor = "35";
  }
  const std::string_view statistic = study->statistic();
  grid.slos.push_back(fmt::format("ttft_ms.{}<=2000", statistic == "median" ? "p50" : statistic));
  return grid;
}

// The command line that gives the same figures.
class EqualCommand {
 public:
  EqualCommand(Results& results, const Parameters& parameters)
      : settings_(results.settings()), parameters_(parameters) {}

  void add(const std::string& flag, const std::string& value) {
    if (value.starts_with('-')) return argv_.push_back(flag + "=" + value);
    if (!value.empty()) argv_.insert(argv_.end(), {flag, value});
  }

  // Each parameter is named for its flag.
  void pass_on(std::initializer_list<const char*> names) {
    for (std::string name : names) {
      const SizeWords& values = parameters_.texts(name);
      std::ranges::replace(name, '_', '-');
      for (const std::string& value : values) add("--" + name, value);
    }
  }

  // With the server's own flags.
  json::array finished() {
    for (const std::string& file : settings_.catalog.override_files) add("--hardware-file", shown(file));
    if (settings_.catalog.price_table != records::built_in_catalog().price_table ||
        !settings_.catalog.override_files.empty())
      add("--price-table", settings_.catalog.price_table);
    if (settings_.model.pue) add("--pue", fmt::format("{}", *settings_.model.pue));
    if (settings_.model.workloads == power::Workloads::any) argv_.emplace_back("--any-workload");
    if (settings_.model.single_host) argv_.emplace_back("--single-host");
    const std::string db = shown(store::display_location(settings_.store_location));
    if (db != store::default_location) add("--db", db);
    return report::text_list(argv_);
  }

 private:
  // A copy is for others' eyes, and its maker's folders and hosts are not.
  std::string shown(const std::string& path) const {
    return settings_.exported_at ? std::filesystem::path(path).filename().string() : path;
  }

  const Settings& settings_;
  const Parameters& parameters_;
  SizeWords argv_{"wattmark", "plan", "size"};
};

power::Options sizing_model(const Settings& settings) {
  power::Options model = settings.model;
  model.workloads = std::max(model.workloads, power::Workloads::also_agentic);
  return model;
}

std::optional<std::uint32_t> rack_size_asked_for(const Parameters& parameters) {
  const auto gpus = parameters.integer("gpus_per_rack");
  return gpus ? std::optional(static_cast<std::uint32_t>(*gpus)) : std::nullopt;
}

planning::SizeQuery size_asked_for(const Settings& settings, const Parameters& parameters) {
  planning::SizeQuery query;
  query.unit = parameters.choice<planning::Demand>("unit").value_or(query.unit);
  if (const auto demand = parameters.text("demand")) query.demand = planning::parse_amount("demand", *demand);
  query.headroom_pct = parameters.number("headroom").value_or(0);
  query.floor_tokens_per_s = parameters.number("floor");
  if (const auto budget = parameters.text("power_budget"))
    query.budget_w = planning::parse_power_w("power_budget", *budget);
  if (!query.demand && !query.budget_w)
    throw InputError("there is nothing to size", "give demand, or power_budget");
  if (!query.demand && query.headroom_pct > 0)
    throw InputError("headroom needs a demand", "give demand, or leave it out");
  if (!query.demand && query.unit != planning::Demand::output_tokens)
    throw InputError("unit needs a demand", "give demand, or leave it out");
  query.power = parameters.choice<planning::PowerMode>("power").value_or(query.power);
  query.lot = parameters.choice<planning::Lot>("buy").value_or(query.lot);
  query.gpus_per_rack = rack_size_asked_for(parameters);
  query.tariff.tier = parameters.text("tier").value_or("");
  for (const std::string& given : parameters.texts("gpu_price"))
    query.tariff.take_own_price("gpu_price", given);
  query.model = sizing_model(settings);
  return query;
}

json::value plan_size(Results& results, const Parameters& parameters) {
  const planning::SizeQuery query = size_asked_for(results.settings(), parameters);
  std::vector<report::Slo> slos;
  for (const std::string& text : parameters.texts("slo"))
    std::ranges::move(report::parse_slos(text), std::back_inserter(slos));
  const std::string label = study_label(results, parameters);
  const planning::Selection selection{
      .tail = parameters.choice<planning::Tail>("percentile").value_or(planning::Tail::p90)};
  const planning::Study* study = find_study(results, label, selection);
  const auto& sized = results.kept(fmt::format("SizedStudy {} {}", word_for(selection.tail), label), [&] {
    std::vector<report::SizedStudy> one;
    if (study != nullptr) one.emplace_back(results.points(), *study, selection);
    return one;
  });
  json::object plan =
      size_json(sized, results.settings().catalog, query, slos,
                parameters.flag("all") ? report::Listed::every_setup : report::Listed::series_leaders);

  EqualCommand command(results, parameters);
  if (study != nullptr) {
    command.add("--model", study->sample().deployment.model);
    command.add("--workload", planning::label_of(study->sample().workload));
  }
  command.add(fmt::format("--{}", planning::word_for(query.unit)), parameters.text("demand").value_or(""));
  command.pass_on({"slo", "floor", "headroom", "power_budget", "buy", "gpus_per_rack", "tier", "gpu_price",
                   "percentile"});
  // With no limit at all, the command would count racks.
  if (!query.demand && !query.floor_tokens_per_s && slos.empty()) command.add("--floor", "0");
  if (query.budget_w) command.pass_on({"power"});
  plan["command_argv"] = command.finished();
  return plan;
}

json::value plan_racks(Results& results, const Parameters& parameters) {
  const planning::RacksQuery query{
      planning::parse_power_w("power_budget", parameters.text("power_budget").value_or("")),
      rack_size_asked_for(parameters), sizing_model(results.settings())};
  json::object plan = report::racks_json(results.points(), {.hardware = parameters.texts("hardware")},
                                         results.settings().catalog, query);
  EqualCommand command(results, parameters);
  command.pass_on({"power_budget", "hardware", "gpus_per_rack"});
  plan["command_argv"] = command.finished();
  return plan;
}

json::value size_controls(Results& results, const Parameters& parameters) {
  const SizeGrid grid = size_grid(find_study(results, study_label(results, parameters)));
  json::object out;
  out["demand"] = grid.demands.at(1);
  out["floor"] = grid.floor;
  out["rack_budget"] = grid.rack_budgets.at(1);
  out["demands"] = report::text_list(grid.demands);
  out["floors"] = report::text_list(grid.floors);
  out["slos"] = report::text_list(grid.slos);
  out["budgets"] = report::text_list(grid.budgets);
  out["rack_budgets"] = report::text_list(grid.rack_budgets);
  return out;
}

SizeWords exported_size_controls(Results& results) {
  SizeWords targets;
  for (const StudyPoints& study : study_points(results))
    targets.push_back(target_of("/plan/size-controls", {{"study", study.label}}));
  return targets;
}

SizeWords exported_sizes(Results& results) {
  SizeWords targets;
  for (const StudyPoints& study : study_points(results)) {
    const SizeGrid grid = size_grid(find_study(results, study.label));
    add_grid(targets, "/plan/size", {{"study", study.label}},
             {{"demand", grid.demands},
              {"floor", grid.floors},
              {"slo", grid.slos},
              {"power_budget", grid.budgets}});
    add_grid(targets, "/plan/size", {{"study", study.label}},
             {{"floor", grid.floors}, {"slo", grid.slos}, {"power_budget", SizeWords{grid.budgets.back()}}});
  }
  return targets;
}

SizeWords exported_racks(Results&) {
  SizeWords targets;
  add_grid(targets, "/plan/racks", {}, {{"power_budget", SizeGrid().rack_budgets}});
  return targets;
}

}  // namespace

Routes sizing_routes() {
  return {{"/plan/size-controls", size_controls, exported_size_controls},
          {"/plan/size", plan_size, exported_sizes},
          {"/plan/racks", plan_racks, exported_racks}};
}

}  // namespace wattmark::api
