#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "cli/commands.hpp"
#include "cli/pdu_flags.hpp"
#include "cli/point_filter.hpp"
#include "cli/power_flags.hpp"
#include "report/power_batch.hpp"
#include "report/power_view.hpp"
#include "store/point_telemetry.hpp"

namespace wattmark::cli {
namespace {

enum class PowerFormat : std::uint8_t { table, csv, json };
enum class Printed : std::uint8_t { nothing, hardware, built_in, effective, model };

struct PowerOptions {
  PowerFlags figures;
  std::string db, batch;
  PowerFormat format = PowerFormat::table;
  Printed print = Printed::nothing;
  bool json = false, details = false, explain = false, measured_only = false;
  report::Filter filter;
  power::UnitInput input;
  PduFlags meter;

  bool has_watts() const { return input.gpu_w || input.grace_w || input.module_w; }
};

// A flag that would do nothing is an error: the user meant something by it.
void check_power_usage(const PowerOptions& options) {
  const auto refuse_if = [](bool wrong, const char* problem, const char* remedy) {
    if (wrong) throw InputError(problem, remedy);
  };
  const report::Filter& filter = options.filter;
  const bool batch = !options.batch.empty(), print = options.print != Printed::nothing;
  const bool for_store = !options.db.empty() || !filter.ids.empty() || !filter.models.empty() ||
                         !filter.cases.empty() || !filter.engines.empty() || filter.valid_only ||
                         filter.latest_only || !filter.runs.empty() || filter.date || options.measured_only ||
                         options.figures.any_workload || options.figures.single_host ||
                         (!filter.hardware.empty() && !options.has_watts());
  refuse_if(std::ranges::count(std::vector{for_store, batch, print, options.has_watts()}, true) > 1,
            "these flags ask for different things",
            "give watts with --hardware, or --batch, or --print, or a store and its filters");
  refuse_if(options.json && options.format == PowerFormat::csv,
            "--json and --format ask for different formats", "give only one of them");
  refuse_if(options.format == PowerFormat::csv && (print || options.has_watts()),
            "CSV is for stored points and --batch", "use --json, or put the case in a --batch file");
  refuse_if(options.explain && (batch || print || options.format == PowerFormat::csv),
            "--explain is for one estimate or stored points, as text or JSON", "leave it out");
  refuse_if(!options.meter.files.empty() && (batch || print), "--meter is for one estimate or stored points",
            "leave it out");
  options.meter.require_files();
  refuse_if((options.meter.from || options.meter.to) && !options.has_watts(),
            "--meter-from and --meter-to are for an estimate from flags",
            "leave them out: each stored point has its own window");
  refuse_if(options.has_watts() && filter.hardware.size() != 1, "an estimate needs one --hardware",
            "`wattmark power --print hardware` lists them");
  refuse_if(options.input.module_w && (options.input.gpu_w || options.input.grace_w),
            "a module's reading already holds its GPUs and Grace",
            "give --module-w alone, or --gpu-w with --grace-w");
}

bool wants_json(const PowerOptions& options) {
  return options.json || options.format == PowerFormat::json;
}

int print_figures(const PowerOptions& options, const records::Catalog& catalog) {
  if (options.print == Printed::hardware) {
    fmt::print("{}", wants_json(options) ? pretty_json(to_json(catalog)) : report::catalog_text(catalog));
    return exit_done;
  }
  std::string_view text = options.print == Printed::model ? catalog.power_model.text : catalog.text;
  if (options.print == Printed::built_in) text = records::built_in_hardware_file();
  fmt::print("{}", wants_json(options) ? pretty_json(json::object{{"yaml", text}}) : std::string(text));
  return exit_done;
}

int print_batch(const PowerOptions& options, const records::Catalog& catalog) {
  constexpr std::size_t refusals_shown = 10;
  const report::BatchResult result = report::run_power_batch(
      options.batch, catalog, {options.figures.pue, options.details, wants_json(options)});
  fmt::print("{}", result.text);
  if (!result.unread_columns.empty())
    fmt::print(stderr, "These columns were not read: {}\n", printable(joined(result.unread_columns, ", ")));
  for (std::size_t i = 0; i < std::min(refusals_shown, result.refusals.size()); ++i)
    fmt::print(stderr, "{}\n", result.refusals[i]);
  fmt::print(stderr, "Modelled {} of {} rows with {} sha256:{}. --details adds each row's band or cause.\n",
             result.rows - result.refusals.size(), result.rows, catalog.power_model.revision,
             catalog.power_model.sha256);
  return exit_done;
}

InputError refused_estimate(const power::Refusal& refusal, const records::Catalog& catalog) {
  std::string remedy =
      "give the watts of one whole host: --gpu-w for a chassis; for a tray, --module-w, or --gpu-w with "
      "--grace-w";
  if (refusal.reason == power::Reason::hardware) {
    std::vector<std::string> keys;
    keys.reserve(catalog.power_model.chassis.size() + catalog.power_model.racks.size());
    for (const auto& profile : catalog.power_model.chassis) keys.push_back(profile.first);
    for (const auto& profile : catalog.power_model.racks) keys.push_back(profile.first);
    remedy = fmt::format("give one of {}, or add it with --hardware-file", joined(keys, ", "));
  }
  return {fmt::format("{} ({})", refusal.detail, name_of(refusal.reason)), remedy};
}

// Reports give watts for each GPU, so that is what people have at hand.
void note_if_one_boards_watts(const power::UnitInput& input, const power::Estimate& estimate,
                              const records::Catalog& catalog) {
  const records::Hardware* listed = catalog.find(estimate.provenance.profile);
  if (!input.gpu_w || listed == nullptr || !(input.gpu_w <= listed->tdp_w) || estimate.gpus_per_unit == 1)
    return;
  fmt::print(
      stderr,
      "note: --gpu-w is the sum of {0} boards, so this is {1:g} W each. For {2:g} W each, give {3:g}.\n",
      estimate.gpus_per_unit, *input.gpu_w / estimate.gpus_per_unit, *input.gpu_w,
      *input.gpu_w * estimate.gpus_per_unit);
}

int print_estimate(const PowerOptions& options, const records::Catalog& catalog) {
  power::UnitInput input = options.input;
  if (input.grace_w) input.basis = power::MeasuredBasis::gpu_plus_grace;
  if (input.module_w) input.basis = power::MeasuredBasis::module;
  const auto modelled = power::estimate(options.filter.hardware.front(), input, catalog, options.figures.pue);
  json::object out = to_json(modelled);
  if (const auto* refusal = std::get_if<power::Refusal>(&modelled)) {
    if (wants_json(options)) fmt::print("{}", pretty_json(out));
    throw refused_estimate(*refusal, catalog);
  }
  const auto& estimate = std::get<power::Estimate>(modelled);
  note_if_one_boards_watts(input, estimate, catalog);
  std::string text = report::breakdown_text(estimate, catalog);
  if (options.explain) {
    const power::Explanation steps = explain(estimate, catalog);
    out["explanation"] = to_json(steps);
    text += '\n' + report::explanation_text(steps);
  }
  bool compared = true;
  if (!options.meter.files.empty()) {
    const power::MeterLog log = options.meter.read();
    const auto check =
        check_against_meter(modelled, catalog, log, options.meter.boundary, options.meter.window_in(log));
    compared = std::holds_alternative<power::MeterCheck>(check);
    json::object meter = to_json(check);
    meter["feeds"] = to_json(log);
    out["meter"] = std::move(meter);
    text += '\n' + report::meter_feeds_text(log) + report::meter_check_text(check);
  }
  fmt::print("{}", wants_json(options) ? pretty_json(out) : text);
  return compared ? exit_done : exit_failed;
}

power::Explanation explain_stored(const store::Store& store, const report::PowerRow& row,
                                  const records::Catalog& catalog) {
  const auto logs = store::read_series_of_point(store, row.point->id);
  power::Explanation steps = power::explain(*row.point, logs, catalog, row.modelled);
  std::ranges::move(power::explain_boundaries(*row.point, catalog, row.modelled), std::back_inserter(steps));
  return steps;
}

int print_stored_power(const PowerOptions& options, const records::Catalog& catalog) {
  const std::string location = options.db.empty() ? store::default_location : options.db;
  const store::Store store(location, store::Access::read_only);
  require_points(store, location, options.filter);
  std::vector<store::StoredPoint> points = store.points();
  const std::size_t stored = points.size();
  points = report::make_report(std::move(points), options.filter).points;
  if (points.empty() && stored > 0)
    fmt::print(stderr, "The filters leave none of the store's points; it has {}.\n", stored);

  report::PowerReport result = report::power_report(points, catalog, options.figures.model_options());
  if (options.measured_only) {
    std::erase_if(result.rows, [](const report::PowerRow& row) {
      return std::holds_alternative<power::Refusal>(
          row.boundaries.at(power::Boundary::gpu_measured).w_per_gpu);
    });
  }
  if (!options.meter.files.empty()) result.meter = options.meter.read();
  for (report::PowerRow& row : result.rows) {
    if (options.explain) row.explanation = explain_stored(store, row, catalog);
    if (result.meter) {
      row.meter = check_against_meter(row.modelled, catalog, *result.meter, options.meter.boundary,
                                      power::window_of(*row.point));
    }
  }
  if (wants_json(options)) {
    fmt::print("{}", pretty_json(to_json(result)));
  } else {
    fmt::print("{}", options.format == PowerFormat::csv
                         ? power_csv(result)
                         : power_text(result, options.details || options.explain));
  }
  if (!result.meter || meter_errors(result).compared > 0) return exit_done;
  fmt::print(stderr, "No point could be compared with the meter.\n");
  return exit_failed;
}

int run_power(const PowerOptions& options) {
  check_power_usage(options);
  const records::Catalog catalog = options.figures.catalog();
  if (options.print != Printed::nothing) return print_figures(options, catalog);
  if (!options.batch.empty()) return print_batch(options, catalog);
  return options.has_watts() ? print_estimate(options, catalog) : print_stored_power(options, catalog);
}

void add_watts_flag(Command& command, const std::string& name, std::optional<double>& watts,
                    const std::string& help) {
  command.option(name, "W", help, [name, &watts](const std::string& given) {
    watts = parse_double(given);
    if (watts) return;
    throw InputError(fmt::format("{} cannot be '{}' (model-domain)", name, printable(given, 40)),
                     "give a finite number of watts above 0");
  });
}

}  // namespace

void add_power(Command& root) {
  Command command =
      root.subcommand("power", "Model power at the meter, for stored points or for watts that you give");
  auto& options = command.options<PowerOptions>();
  command.text("--db", options.db, "FILE", fmt::format("The store (default {})", store::default_location));
  command.choice<PowerFormat>(
      "--format", options.format,
      {{"table", PowerFormat::table}, {"csv", PowerFormat::csv}, {"json", PowerFormat::json}},
      "How to print it");
  command.flag("--json", options.json, "The same as --format json");
  command.flag("--details", options.details,
               "Each point in full; with --batch, columns for the band and the profile");
  command.flag("--explain", options.explain,
               "Each step from the samples to the figure, with its input and source");

  command.section("One estimate, with --hardware NAME");
  add_watts_flag(command, "--gpu-w", options.input.gpu_w,
                 "All GPU boards of one host: a chassis's eight, or a tray's four");
  add_watts_flag(command, "--grace-w", options.input.grace_w, "Both Grace sockets of one tray, with --gpu-w");
  add_watts_flag(command, "--module-w", options.input.module_w, "Both module sensors of one tray");
  command.text("--batch", options.batch, "FILE.csv",
               "Or many: rows of hardware,basis,gpu_w,grace_w,module_w,pue");

  command.section("Figures");
  options.figures.add_to(command);
  command.choice<Printed>(
      "--print", options.print,
      {{"hardware", Printed::hardware},
       {"built-in", Printed::built_in},
       {"effective", Printed::effective},
       {"model", Printed::model}},
      "The hardware list; the built-in file; all figures in effect; or the part that is hashed");

  command.section("Filters (repeat one to widen it)");
  add_point_filter(command, options.filter);
  command.flag("--measured", options.measured_only, "Leave out points with no measured power");

  command.section("The model's error against a meter");
  options.meter.add_to(command, "For one estimate: where the comparison starts");
  command.action([&options] { return run_power(options); });
}

}  // namespace wattmark::cli
