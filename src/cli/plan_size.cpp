#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "base/text.hpp"
#include "cli/pdu_flags.hpp"
#include "cli/plan_options.hpp"
#include "planning/quantity.hpp"
#include "report/sizing.hpp"
#include "store/location.hpp"

namespace wattmark::cli {
namespace {

struct SizeOptions : PlanOptions {
  planning::SizeQuery query;
  std::vector<report::Slo> slos;
  bool all = false;
  PduFlags meter;
  std::optional<std::uint32_t> meter_gpus;
};

void print_sized(const json::value& plan, report::Format format, std::string (*csv)(const json::value&),
                 const std::function<std::string()>& text) {
  fmt::print("{}", format == report::Format::json  ? pretty_json(plan)
                   : format == report::Format::csv ? csv(plan)
                                                   : text());
}

int print_fleets(SizeOptions& options) {
  if (!options.meter.files.empty())
    throw InputError("--meter is for a power budget alone",
                     "leave out the demand, --floor and --slo, or the meter");
  if (options.query.power == planning::PowerMode::modelled && !options.query.budget_w)
    throw InputError("--power says what the budget is held against", "add --power-budget, or leave it out");
  const report::Format format = options.chosen_format();
  const records::Catalog catalog = options.power.catalog();
  const std::vector<store::StoredPoint> points = store::Store(options.db, store::Access::read_only).points();
  const std::vector<planning::Study> studies = options.studies_in(points, catalog);
  std::vector<report::SizedStudy> sized;
  sized.reserve(studies.size());
  for (const planning::Study& study : studies) sized.emplace_back(points, study, options.selection);
  options.query.tariff = options.tariff;
  options.query.model = options.power.model_options(power::Workloads::also_agentic);
  const json::value plan =
      size_json(sized, catalog, options.query, options.slos, report::Listed::every_setup);
  print_sized(plan, format, report::size_csv, [&] {
    return size_text(plan, format,
                     options.all ? report::Listed::every_setup : report::Listed::series_leaders);
  });
  return exit_done;
}

// Those given that only a fleet has a use for.
std::vector<std::string> fleet_flags_in(const SizeOptions& options) {
  const planning::SizeQuery& query = options.query;
  std::vector<std::string> flags;
  for (const auto& [flag, given] :
       {std::pair<const char*, bool>("--floor", query.floor_tokens_per_s.has_value()),
        {"--slo", !options.slos.empty()},
        {"--headroom", query.headroom_pct > 0},
        {"--power", query.power != planning::PowerMode::provisioned},
        {"--buy", query.lot != planning::Lot::usual},
        {"--tokens", query.tokens.has_value()},
        {"--all", options.all},
        {"--tier", !options.tariff.tier.empty()},
        {"--gpu-price", !options.tariff.own_prices.empty()},
        {"--series", !options.selection.series.empty()}}) {
    if (given) flags.emplace_back(flag);
  }
  return flags;
}

// A flag that would do nothing is an error: the user meant something by it.
bool asks_for_fleets(const SizeOptions& options) {
  const planning::SizeQuery& query = options.query;
  if (query.demand) return true;
  const std::string demands =
      "--output-tokens-per-s, --input-tokens-per-s, --total-tokens-per-s, --requests-per-s or --users";
  const std::string flags = joined(fleet_flags_in(options), ", ");
  if (query.headroom_pct > 0)
    throw InputError("--headroom needs a demand", "leave it out, or give " + demands);
  if (!query.budget_w) {
    throw InputError("there is nothing to size" + (flags.empty() ? "" : " with " + flags),
                     "give --power-budget, or a demand: " + demands);
  }
  if (query.floor_tokens_per_s || !options.slos.empty()) return true;
  if (flags.empty()) return false;
  throw InputError("a power budget alone counts racks, and has no use for " + flags,
                   "add --floor or --slo for the most that it delivers, or a demand: " + demands);
}

int print_racks(const SizeOptions& options) {
  const report::Format format = options.chosen_format();
  const records::Catalog catalog = options.power.catalog();
  planning::RacksQuery query{*options.query.budget_w, options.query.gpus_per_rack,
                             options.power.model_options(power::Workloads::also_agentic)};
  if (options.meter_gpus) {
    const power::MeterLog log = options.meter.read();
    query.meter = {peak_of(log, options.meter.window_in(log)), options.meter.boundary, *options.meter_gpus};
  }
  std::vector<store::StoredPoint> points;
  if (options.db != store::default_location || store::store_exists(options.db))
    points = store::Store(options.db, store::Access::read_only).points();
  const json::value plan = report::racks_json(points, options.selection, catalog, query);
  print_sized(plan, format, report::racks_csv, [&] { return racks_text(plan, format); });
  if (query.model.pue && !query.meter)
    fmt::print(stderr,
               "note: --pue leaves provisioned power as it is, since that has its cooling within it\n");
  return query.meter && std::holds_alternative<power::Refusal>(query.meter->peak) ? exit_failed : exit_done;
}

void add_demand_flags(Command& command, planning::SizeQuery& query) {
  using planning::Demand;
  command.section("Demand at its peak (one of these, such as 800, 50k or 2M)");
  for (const auto& entry :
       {std::pair(Demand::output_tokens, "Tokens generated each second"),
        std::pair(Demand::input_tokens, "Prompt tokens each second"),
        std::pair(Demand::total_tokens, "Both together"), std::pair(Demand::requests, "Requests each second"),
        std::pair(Demand::users, "Users who each have a request in flight")}) {
    const std::string flag = fmt::format("--{}", planning::word_for(entry.first));
    command.option(flag, "AMOUNT", entry.second,
                   [flag, unit = entry.first, &query](const std::string& given) {
                     if (query.demand) {
                       throw InputError(fmt::format("there is more than one demand: --{} and {}",
                                                    planning::word_for(query.unit), flag),
                                        "give one, in one unit");
                     }
                     query.demand = planning::parse_amount(flag, given);
                     query.unit = unit;
                   });
  }
}

void add_size_limit_flags(Command& command, SizeOptions& options) {
  planning::SizeQuery& query = options.query;
  command.section("Limits");
  command.option("--slo", "LIMIT", "Such as 'ttft_ms.p99<500'; may be repeated",
                 [&options](const std::string& given) {
                   std::ranges::move(report::parse_slos(given), std::back_inserter(options.slos));
                 });
  command.number("--floor", query.floor_tokens_per_s, {0, 1e9}, "The least tokens/s per user");
  command.number("--headroom", query.headroom_pct, {0, 1000}, "% of capacity to have beyond the demand");
  command.option("--power-budget", "POWER",
                 "At the utility meter, such as 750kW or 2MW. Alone: the racks that fit. With only --floor "
                 "or --slo: the most that it delivers",
                 [&query](const std::string& given) {
                   query.budget_w = planning::parse_power_w("--power-budget", given);
                 });
  using planning::PowerMode;
  command.choice<PowerMode>("--power", query.power,
                            {{"provisioned", PowerMode::provisioned},
                             {"modelled", PowerMode::modelled},
                             {"modeled", PowerMode::modelled}},
                            "What a fleet needs of that budget");
}

void add_purchase_flags(Command& command, SizeOptions& options) {
  planning::SizeQuery& query = options.query;
  command.section("The fleet");
  command.choice("--buy", query.lot, plan_choices<planning::Lot>(),
                 "Pay for whole ones of these (default: racks of an NVL72, else hosts)");
  command.number("--gpus-per-rack", query.gpus_per_rack, {1, 10'000},
                 "For hardware with no rack profile (default: four chassis)");
  std::vector<std::pair<std::string, std::optional<planning::Tokens>>> tokens;
  for (const auto& [word, kind] : plan_choices<planning::Tokens>()) tokens.emplace_back(word, kind);
  command.choice("--tokens", query.tokens, tokens,
                 "The tokens that bear the cost (default: the demand's, else total)");
  command.flag("--all", options.all,
               "List every setup, not just each series' closest; JSON and CSV always do");
}

}  // namespace

void add_plan_size(Command& plan) {
  Command command = plan.subcommand(
      "size", "The cheapest measured fleet for a demand, or what a power budget holds and delivers");
  auto& options = command.options<SizeOptions>();
  add_demand_flags(command, options.query);
  add_size_limit_flags(command, options);
  add_purchase_flags(command, options);
  options.add_costs_to(command);
  options.add_output_to(command);
  command.section("Racks by a meter's peak");
  command.number("--meter-gpus", options.meter_gpus, {1, 1e7}, "The GPUs in the hosts that the meter feeds");
  options.meter.add_to(command, "Where to start looking for the peak");
  command.action([&options] {
    options.meter.require_files();
    if (options.meter.files.empty() == options.meter_gpus.has_value())
      throw InputError("--meter and --meter-gpus go together",
                       "give the meter's CSV file, and the GPUs that it feeds");
    return asks_for_fleets(options) ? print_fleets(options) : print_racks(options);
  });
}

}  // namespace wattmark::cli
