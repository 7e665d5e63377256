#include <fmt/core.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "base/counted.hpp"
#include "base/interrupt.hpp"
#include "base/json_absent.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/load_runner.hpp"
#include "cli/meter_flags.hpp"
#include "report/table.hpp"
#include "telemetry/collectors/child.hpp"
#include "telemetry/collectors/recording.hpp"

namespace wattmark::cli {
namespace {

struct RecordOptions {
  collectors::Settings settings;
  std::string output = "gpu_metrics.csv";
  std::vector<std::string> gpus, command;
  std::optional<double> duration_s;
  bool list = false, overwrite = false, json = false;
};

json::object unavailable_json(const collectors::Sensors& sensors) {
  json::object reasons;
  for (const auto& [name, reason] : sensors.unavailable) reasons[name] = reason;
  return reasons;
}

int list_sensors(const collectors::Sensors& sensors, bool as_json) {
  constexpr auto left = report::Table::Align::left;
  report::Table table{{}, {{}}};
  for (const char* title : {"Collector", "Device", "Model", "Bus", "UUID"})
    table.columns.push_back({title, "", left});
  json::array devices;
  for (const auto& collector : {sensors.gpus, sensors.cpu}) {
    if (!collector) continue;
    for (const auto& [id, kind, uuid, bus, model, partitioned] : collector->devices()) {
      table.sections.front().rows.push_back({collector->name(), id, model, bus, uuid});
      json::object device{{"collector", collector->name()}, {"id", id}, {"kind", kind}};
      for (const auto& [key, text] :
           {std::pair{"model", model}, std::pair{"bus", bus}, std::pair{"uuid", uuid}})
        device[key] = text_or_null(text);
      devices.push_back(std::move(device));
    }
  }
  if (as_json) {
    fmt::print("{}",
               pretty_json(json::object{{"devices", devices}, {"unavailable", unavailable_json(sensors)}}));
  } else {
    if (!devices.empty()) fmt::print("{}", report::terminal_table(table));
    for (const auto& [name, reason] : sensors.unavailable)
      fmt::print("{} is unavailable: {}\n", name, reason);
  }
  return devices.empty() ? exit_failed : exit_done;
}

std::vector<std::size_t> chosen_gpus(const collectors::Sensors& sensors, const RecordOptions& options) {
  if (!sensors.gpus) {
    throw Failure(fmt::format("no GPU power sensor was found ({})", sensors.why_no_gpus()),
                  "record on the machine that has the GPUs, or give --exporter-url");
  }
  try {
    return collectors::named_gpus(*sensors.gpus,
                                  options.gpus.empty() ? std::vector<std::string>{"all"} : options.gpus);
  } catch (const Failure& failure) {
    throw InputError(failure.problem(), failure.remedy());
  }
}

// An old counter file beside a new log would be taken for its own.
void make_room(const collectors::LogPaths& paths, bool overwrite) {
  require_writable_file(paths.gpus);
  for (const std::string& path : {paths.gpus, paths.cpu, paths.energy_start, paths.energy_end}) {
    std::error_code ignored;
    if (!std::filesystem::exists(path, ignored)) continue;
    if (!std::filesystem::is_regular_file(path, ignored))
      throw InputError({path}, "this is not a plain file", "give another --output");
    if (!overwrite) throw InputError({path}, "this file exists", "give another --output, or add --overwrite");
    std::filesystem::remove(path, ignored);
  }
}

void warn_of(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) fmt::print(stderr, "warning: {}\n", warning);
}

// Returns how the command failed; empty if it did not, or there is none.
std::string record_to_the_end(collectors::Recording& recording, const RecordOptions& options,
                              const StopFlag& stop) {
  constexpr Duration step = std::chrono::milliseconds(50);
  if (options.command.empty()) {
    const Instant end = steady_clock().now() + from_seconds(options.duration_s.value_or(1e9));
    while (!stop && steady_clock().now() < end) {
      std::this_thread::sleep_for(std::min<Duration>(step, end - steady_clock().now()));
      warn_of(recording.flush());
    }
    return {};
  }
  std::optional<collectors::Child> child;
  try {
    child.emplace(options.command, collectors::Child::Options{.output = options.json ? STDERR_FILENO : -1});
  } catch (const Failure& failure) {
    return "did not start, as " + failure.problem();
  }
  for (bool asked = false, recording_works = true;;) {
    if (const auto ending = child->ending(step)) return child->succeeded() ? "" : *ending;
    if (stop && !std::exchange(asked, true)) child->send(SIGTERM);
    try {
      if (recording_works) warn_of(recording.flush());
    } catch (const Failure& failure) {
      // A full disk ends the recording, and not the user's command.
      recording_works = false;
      warn_of({failure.problem()});
    }
  }
}

void print_recorded(const std::vector<telemetry::Digest>& digests) {
  constexpr auto left = report::Table::Align::left;
  report::Table table{{{"Device", "", left},
                       {"Samples", ""},
                       {"Mean", "W"},
                       {"Min", "W"},
                       {"Max", "W"},
                       {"Energy", "J"},
                       {"Counter", "J"}},
                      {{}}};
  for (const telemetry::Digest& digest : digests) {
    for (const telemetry::DeviceDigest& device : digest.devices) {
      auto& row =
          table.sections.front().rows.emplace_back(std::vector{device.id, std::to_string(device.samples)});
      const auto watts = device.readings.find(records::reading::power_w);
      for (const auto figure :
           {&telemetry::ReadingDigest::mean, &telemetry::ReadingDigest::min, &telemetry::ReadingDigest::max})
        row.push_back(watts == device.readings.end() ? report::absent_mark
                                                     : report::figure_text(watts->second.*figure));
      row.insert(row.end(),
                 {report::figure_text(device.energy_j), report::figure_text(device.counter_rise_j)});
    }
  }
  fmt::print("{}", report::terminal_table(table));
  std::fflush(stdout);
  for (const telemetry::Digest& digest : digests) warn_of(telemetry::warnings(digest));
}

int record_telemetry(const RecordOptions& options) {
  collectors::check(options.settings);
  if (options.duration_s && !options.command.empty())
    throw InputError("a command sets the length of the recording", "drop --duration or the command");
  const collectors::Sensors sensors = collectors::open_sensors(options.settings);
  if (options.list) return list_sensors(sensors, options.json);
  const std::vector<std::size_t> gpus = chosen_gpus(sensors, options);
  const collectors::LogPaths paths(options.output);
  make_room(paths, options.overwrite);

  const StopFlag& stop = stop_on_signals();
  collectors::Recording recording(sensors, gpus, from_seconds(options.settings.interval_s), paths);
  fmt::print(stderr, "recording {} with {} to {}{}{}\n", count_and_noun(gpus.size(), "GPU"),
             sensors.gpus->name(), printable(paths.gpus),
             sensors.cpu ? ", and Grace's meters to " + printable(paths.cpu) : "",
             options.duration_s || !options.command.empty() ? "" : "; Ctrl-C ends it");
  const std::string command_fault = record_to_the_end(recording, options, stop);
  warn_of(recording.finish());

  std::vector<telemetry::Digest> digests{telemetry::digest_file(paths.gpus)};
  if (sensors.cpu) digests.push_back(telemetry::digest_file(paths.cpu));
  if (options.json) {
    json::object result = telemetry::to_json(digests.front());
    if (sensors.cpu) result["cpu_sensors"] = telemetry::to_json(digests.back()).at("cpu_sensors");
    result["unavailable"] = unavailable_json(sensors);
    fmt::print("{}", pretty_json(result));
  } else {
    print_recorded(digests);
  }
  if (!command_fault.empty())
    throw Failure(fmt::format("{} {}", printable(options.command.front()), command_fault));
  return exit_done;
}

}  // namespace

void add_telemetry_record(Command& telemetry) {
  Command command = telemetry.subcommand(
      "record", "Record GPU power to a CSV file: for a time, until Ctrl-C, or around a command");
  auto& options = command.options<RecordOptions>();
  command.text("-o,--output", options.output, "FILE",
               "The log; energy counters and Grace's meters go beside it");
  command.flag("--overwrite", options.overwrite, "Replace those files if they exist");
  command.number("--duration", options.duration_s, {0.001, 1e8}, "Stop after this many seconds");
  add_gpu_list_flag(command, "--gpus", options.gpus, "Only these: numbers, UUIDs or bus addresses");
  add_sensor_flags(command, "--", options.settings);
  command.flag("--list", options.list, "Record nothing; show the sensors, and why any is unavailable");
  command.flag("--json", options.json, "Print the log's digest as JSON");
  command.program(options.command, "After --, a program and its arguments: record while it runs");
  command.action([&options] { return record_telemetry(options); });
}

}  // namespace wattmark::cli
