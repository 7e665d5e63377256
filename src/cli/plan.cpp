#include "report/plan.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/plan_options.hpp"
#include "store/point_telemetry.hpp"

namespace wattmark::cli {
namespace {

using report::Format;

template <class Query>
struct QueryOptions : PlanOptions {
  Query query;
  bool explain = false;
};

using PlanAnswer = std::function<json::object(report::Studies, const records::Catalog&, const store::Store&,
                                              planning::Points)>;

int print_plan(const PlanOptions& options, const PlanAnswer& answer) {
  const Format format = options.chosen_format();
  const records::Catalog catalog = options.power.catalog();
  const store::Store store(options.db, store::Access::read_only);
  const std::vector<store::StoredPoint> points = store.points();
  const json::value plan = answer(options.studies_in(points, catalog), catalog, store, points);
  fmt::print("{}", format == Format::json  ? pretty_json(plan)
                   : format == Format::csv ? report::plan_csv(plan)
                                           : report::plan_text(plan, format));
  return exit_done;
}

void add_tokens_choice(Command& command, planning::Tokens& tokens) {
  command.choice("--tokens", tokens, plan_choices<planning::Tokens>(), "The tokens that bear the whole cost");
}

void add_plan_frontier(Command& plan) {
  Command command =
      plan.subcommand("frontier", "Each series' best points, with their cost and tokens per MW");
  auto& options = command.options<QueryOptions<planning::FrontierQuery>>();
  planning::FrontierQuery& query = options.query;
  command.number("--target", query.target_tokens_per_s, {},
                 "Read each series at this many tokens/s per user");
  command.number("--throughput", query.total_tokens_per_s, {}, "Or at this many total tokens/s per GPU");
  command.number("--budget", query.budget_usd_per_million, {},
                 "Or at the most tokens/s per user for this many $ per million tokens");
  add_tokens_choice(command, query.tokens);
  command.choice("--x", query.x, plan_choices<planning::XAxis>(), "The frontier's x");
  command.choice("--y", query.y, plan_choices<planning::YAxis>(), "The frontier's y");
  std::vector<std::pair<std::string, power::Boundary>> boundaries;
  boundaries.reserve(power::all_boundaries.size());
  for (const power::Boundary boundary : power::all_boundaries)
    boundaries.emplace_back(name_of(boundary), boundary);
  command.choice("--boundary", query.boundary, boundaries, "For --y power or energy: where it is counted");
  options.add_costs_to(command);
  options.add_output_to(command);
  command.action([&options] {
    options.query.tariff = options.tariff;
    options.query.model = options.power.model_options();
    const bool of_power =
        options.query.y == planning::YAxis::power || options.query.y == planning::YAxis::energy;
    if (!of_power && options.query.boundary != power::Boundary::gpu_measured)
      throw InputError("--boundary is for --y power or --y energy", "add one of those, or leave it out");
    options.note_unless_modelled(options.query.boundary == power::Boundary::utility_modeled,
                                 "; add --y power --boundary utility-modeled");
    return print_plan(
        options, [&](report::Studies studies, const records::Catalog& catalog, const store::Store&,
                     planning::Points) { return report::frontier_json(studies, catalog, options.query); });
  });
}

planning::LogsOf stored_logs(const store::Store& store) {
  return [&store](store::PointId point) { return store::read_series_of_point(store, point); };
}

int print_profit(QueryOptions<planning::ProfitQuery>& options) {
  planning::ProfitQuery& query = options.query;
  if (options.explain && (options.format == Format::csv || options.format == Format::markdown))
    throw InputError("--explain is for the terminal and JSON", "leave out --format, or use --json");
  if (query.basis == planning::Basis::chip_hour && query.power != planning::PowerMode::provisioned)
    fmt::print(stderr, "Power changes no figure per chip-hour; it matters with --basis gw-year.\n");
  options.note_unless_modelled(query.power != planning::PowerMode::provisioned, "; add --power modelled");
  query.tariff = options.tariff;
  query.model = options.power.model_options(power::Workloads::also_agentic);
  return print_plan(options, [&](report::Studies studies, const records::Catalog& catalog,
                                 const store::Store& store, planning::Points) {
    return report::profit_json(studies, catalog, query,
                               options.explain ? stored_logs(store) : planning::LogsOf());
  });
}

void add_plan_profit(Command& plan) {
  Command command = plan.subcommand("profit", "What each series earns per chip-hour or per GW-year");
  auto& options = command.options<QueryOptions<planning::ProfitQuery>>();
  planning::ProfitQuery& query = options.query;
  command.number("--input-price", query.prices.input, {0, 1e6}, "$ per million input tokens (required)");
  command.number("--output-price", query.prices.output, {0, 1e6}, "$ per million output tokens (required)");
  command.number("--cached-price", query.prices.cached, {0, 1e6},
                 "$ per million cached input tokens (default a tenth of the input price)");
  command.number("--target", query.target_tokens_per_s, {}, "Output tokens/s per user");
  command.number("--utilization,--utilisation", query.utilization_pct, {0, 100},
                 "% of the time that GPUs are busy");
  command.number("--licence-fee,--license-fee", query.licence_fee_pct, {0, 100},
                 "% of revenue owed for the model");
  std::vector<std::pair<std::string, std::optional<planning::Basis>>> bases;
  for (const auto& [word, basis] : plan_choices<planning::Basis>()) bases.emplace_back(word, basis);
  command.choice("--basis", query.basis, bases,
                 "Profit per what (default chip-hour, or gw-year with --power)");
  auto modes = plan_choices<planning::PowerMode>();
  modes.emplace_back("modeled", planning::PowerMode::modelled);
  command.choice("--power", query.power, modes, "What a GPU needs of a gigawatt; compare shows both");
  command.choice("--hit-rate", query.hit_rate, plan_choices<planning::HitRate>(),
                 "The cache hit rate to bill by: the server's, or what the trace allows");
  command.flag("--explain", options.explain, "Show each step from the stored samples to the profit");
  options.add_costs_to(command);
  options.add_output_to(command);
  command.action([&options] { return print_profit(options); });
}

std::vector<double> parse_caps(const std::string& list) {
  std::vector<double> caps;
  for (const std::string_view word : split(list, ',')) {
    const auto cap = parse_double(trimmed(word));
    if (!cap)
      throw InputError(fmt::format("--caps cannot be '{}'", printable(list, 60)),
                       "give seconds, as in 0.5,2,10");
    caps.push_back(*cap);
  }
  return caps;
}

void add_plan_first_token(Command& plan) {
  Command command =
      plan.subcommand("first-token", "Each vendor's cheapest point under limits on the time to first token");
  auto& options = command.options<QueryOptions<planning::FirstTokenQuery>>();
  planning::FirstTokenQuery& query = options.query;
  command.option("--caps", "SECONDS,...", "Up to 8 limits on TTFT (default 2,5,10,15,20)",
                 [&query](const std::string& list) { query.caps_s = parse_caps(list); });
  command.number("--floor", query.floor_tokens_per_s, {0, 1e9},
                 "The least tokens/s per user (default 150 for agentic work, else 35)");
  add_tokens_choice(command, query.tokens);
  options.add_costs_to(command);
  options.add_output_to(command);
  command.action([&options] {
    options.note_unless_modelled(false, ", which these limits do not use");
    options.query.tariff = options.tariff;
    return print_plan(options, [&](report::Studies studies, const records::Catalog& catalog,
                                   const store::Store&, planning::Points points) {
      return report::first_token_json(studies, catalog, options.query, [&](const planning::Study& study) {
        return setups_of(points, study, options.selection);
      });
    });
  });
}

void add_plan_cache_reuse(Command& plan) {
  Command command =
      plan.subcommand("cache-reuse", "Prompt tokens from GPU memory, from the host, and recomputed");
  auto& options = command.options<PlanOptions>();
  options.add_output_to(command);
  command.action([&options] {
    return print_plan(options,
                      [](report::Studies studies, const records::Catalog& catalog, const store::Store&,
                         planning::Points) { return report::cache_reuse_json(studies, catalog); });
  });
}

}  // namespace

void add_plan(Command& root) {
  Command plan =
      root.subcommand("plan", "Turn stored results into frontiers, cost, profit and the size of a fleet");
  add_plan_frontier(plan);
  add_plan_profit(plan);
  add_plan_first_token(plan);
  add_plan_cache_reuse(plan);
  add_plan_size(plan);
}

}  // namespace wattmark::cli
