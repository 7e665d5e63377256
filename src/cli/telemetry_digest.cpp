#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/text_file.hpp"
#include "cli/commands.hpp"
#include "cli/log_flags.hpp"
#include "report/digest_text.hpp"
#include "telemetry/benchmark_power.hpp"
#include "telemetry/bundle.hpp"
#include "telemetry/digest.hpp"
#include "telemetry/digest_request.hpp"
#include "telemetry/energy_counter.hpp"
#include "telemetry/log_notes.hpp"
#include "telemetry/log_time.hpp"
#include "telemetry/power_curve.hpp"
#include "telemetry/role_energy.hpp"

namespace wattmark::cli {
namespace {

struct DigestOptions : telemetry::DigestRequest {
  std::string start, end, energy_start, energy_end;
  double clock_offset_s = 0;
  std::optional<std::uint32_t> expected_prefill, expected_decode;
  bool json = false, require_power = false;
};

using telemetry::DigestedWindow;
using telemetry::DigestOutcome;

void take_job_gpus(const std::string& list, const std::string& role, telemetry::Job& job) {
  for (const std::string_view word : split(list, ',')) {
    const std::string name(trimmed(word));
    if (name.empty()) {
      throw InputError(fmt::format("the list of GPUs '{}' has an empty entry", printable(list, 60)),
                       "give ids, UUIDs or bus addresses, such as 0,1");
    }
    const auto known = std::ranges::find(job.gpus, name, &telemetry::JobGpu::name);
    if (known == job.gpus.end()) {
      job.gpus.push_back({name, role});
    } else if (known->role.empty()) {
      known->role = role;
    } else if (!role.empty() && known->role != role) {
      throw InputError(fmt::format("GPU {} is given for both prefill and decode", printable(name, 60)),
                       "give each GPU one role");
    }
  }
}

double window_end_of(const char* flag, const std::string& text, const telemetry::ReadOptions& reading) {
  using Form = telemetry::Stamp::Form;
  const telemetry::Stamp stamp = telemetry::parse_stamp(trimmed(text), reading.date_order);
  if (stamp.form == Form::bad || stamp.form == Form::time_of_day) {
    throw InputError(fmt::format("{} cannot be '{}'", flag, printable(text, 40)),
                     "give Unix seconds, or a date and time such as 2026-06-10T20:40:07Z");
  }
  const telemetry::TimeZone zone(stamp.form == Form::local ? reading.time_zone : "");
  return telemetry::to_unix(zone.to_utc(stamp.since_epoch, std::nullopt));
}

// Also takes the result's concurrency, unless a flag gave one.
std::optional<telemetry::Benchmark> chosen_benchmark(DigestOptions& options) {
  if (options.start.empty() != options.end.empty())
    throw InputError("a window has two ends", "give --start and --end");
  std::optional<telemetry::Benchmark> benchmark;
  if (!options.result.empty()) {
    const json::value result =
        parse_json(read_text_file(options.result, telemetry::max_json_bytes), {options.result, 1});
    if (!result.is_object()) {
      throw InputError({options.result}, "the file is not one benchmark's result",
                       "give the JSON object that `vllm bench serve --save-result` writes");
    }
    benchmark = telemetry::benchmark_of(result);
    const double concurrency = number_member(result, "max_concurrency").value_or(0);
    if (!options.concurrency && concurrency >= 1 && concurrency < 1e15) {
      options.concurrency = static_cast<std::int64_t>(concurrency);
    }
  }
  if (options.start.empty()) return benchmark;
  options.own_window = true;
  if (!benchmark) benchmark = {.window_only = true};
  benchmark->start_unix = window_end_of("--start", options.start, options.reading);
  benchmark->end_unix = window_end_of("--end", options.end, options.reading);
  return benchmark;
}

json::object digested_window_json(const DigestedWindow& window) {
  json::object object = records::to_json(window.power);
  if (window.concurrency) object["concurrency"] = *window.concurrency;
  if (const auto split = telemetry::role_energy(window.power, true)) {
    object["prefill_joules_per_output_token"] =
        telemetry::rounded_ratio(split->prefill_joules_per_output_token);
    object["prefill_energy_share"] = telemetry::rounded_ratio(split->prefill_share);
  }
  return object;
}

void print_outcome(const DigestOutcome& outcome, bool as_json) {
  if (as_json) {
    json::object object = telemetry::to_json(outcome.digest);
    object["benchmark"] =
        outcome.windows.size() == 1 ? json::value(digested_window_json(outcome.windows[0])) : json::value();
    if (outcome.bundle_reasons) {
      json::array windows;
      for (const DigestedWindow& window : outcome.windows) windows.emplace_back(digested_window_json(window));
      object["windows"] = std::move(windows);
      object["bundle_reasons"] = json::array(outcome.bundle_reasons->begin(), outcome.bundle_reasons->end());
    }
    fmt::print("{}", pretty_json(object));
    return;
  }
  fmt::print("{}", report::digest_text(outcome.digest));
  if (outcome.bundle_reasons && outcome.windows.empty()) {
    for (const std::string& code : *outcome.bundle_reasons)
      fmt::print("Fault: {} ({}).\n", telemetry::explain_reason(code), code);
    fmt::print("The bundle has no window, so there is no benchmark energy.\n");
  }
  for (const DigestedWindow& window : outcome.windows) {
    const std::string title = window.concurrency
                                  ? fmt::format("Window at concurrency {}", *window.concurrency)
                                  : "Benchmark window";
    fmt::print("\n{}", report::window_power_text(title, window.power));
  }
}

int run_digest(DigestOptions& options) {
  if (options.energy_start.empty() != options.energy_end.empty()) {
    throw InputError("counters are compared in pairs", "give --energy-start and --energy-end");
  }
  options.reading.clock_offset = from_seconds(options.clock_offset_s);
  if (options.expected_prefill) options.job.expected_gpus_by_role["prefill"] = *options.expected_prefill;
  if (options.expected_decode) options.job.expected_gpus_by_role["decode"] = *options.expected_decode;
  const auto benchmark = chosen_benchmark(options);

  DigestOutcome outcome = telemetry::digest_path(options, benchmark);
  for (const std::string& warning : outcome.warnings) fmt::print(stderr, "{}\n", warning);
  const telemetry::Job& job = options.job;
  const bool needs_window =
      options.require_power || job.cpu_power || job.expected_gpus || !job.expected_gpus_by_role.empty();
  if (needs_window && outcome.windows.empty() && !outcome.bundle_reasons) {
    throw InputError("--expected-gpus, --cpu-power, --require-power and the like judge a benchmark's window",
                     "give --result, or --start and --end");
  }
  telemetry::keep_chosen_gpus(options, outcome.digest);
  if (!options.energy_start.empty()) {
    telemetry::attach_counters(outcome.digest.sidecars, telemetry::read_counters_file(options.energy_start),
                               telemetry::read_counters_file(options.energy_end));
  }
  print_outcome(outcome, options.json);

  const bool valid =
      !outcome.windows.empty() && std::ranges::all_of(outcome.windows, [&](const DigestedWindow& window) {
        return window.power.power_valid.value_or(false) &&
               (!job.cpu_power || window.power.cpu_power_valid.value_or(false));
      });
  return options.require_power && !valid ? exit_failed : exit_done;
}

void add_digest_window_flags(Command& command, DigestOptions& options) {
  command.section("Energy of a benchmark");
  command.text("--result", options.result, "FILE",
               "Its result, as JSON with its start, end and token counts");
  command.text("--start", options.start, "TIME", "Its start, as Unix seconds or a date and time");
  command.text("--end", options.end, "TIME", "Its end");
  command.number("--concurrency", options.concurrency, {1}, "In a bundle: only this window");
  command.number("--expected-gpus", options.job.expected_gpus, {1}, "How many GPUs the job had");
  command.number("--expected-prefill-gpus", options.expected_prefill, {0}, "How many of them did prefill");
  command.number("--expected-decode-gpus", options.expected_decode, {0}, "How many did decode");
  command.flag("--cpu-power", options.job.cpu_power, "Judge CPU power even if none was recorded");
  command.number("--sockets", options.job.sockets_per_host, {1, 64}, "CPU sockets on each host");
  command.flag("--require-power", options.require_power, "Exit 1 unless power is valid");
}

void add_digest_reading_flags(Command& command, DigestOptions& options) {
  command.section("Reading the log (a column is a name, or a number from 1)");
  add_log_flags(command, options.reading, options.clock_offset_s);
  command.text("--energy-start", options.energy_start, "FILE",
               "Counters at its start (default NAME_energy_start.csv)");
  command.text("--energy-end", options.energy_end, "FILE",
               "Counters at its end (default NAME_energy_end.csv)");
  command.text("--cpu-log", options.cpu_log, "FILE", "The CPU sockets' samples (default NAME_cpu.csv)");
}

}  // namespace

void add_telemetry_digest(Command& parent) {
  Command command =
      parent.subcommand("digest", "Sum up a power log, and work out a benchmark's energy from it");
  auto& options = command.options<DigestOptions>();
  command.text("log", options.path, "PATH",
               "A log of nvidia-smi, amd-smi, rocm-smi or dcgmi, or a bundle's folder");
  command.flag("--json", options.json, "Print JSON, with every reading's statistics");
  const auto gpu_list = [&](const char* flag, const std::string& role, const std::string& help) {
    command.option(flag, "ID,...", help,
                   [&options, role](const std::string& list) { take_job_gpus(list, role, options.job); });
  };
  gpu_list("--gpus", "", "Only these GPUs, by id, UUID or bus address");
  gpu_list("--prefill-gpus", "prefill", "The same, for those that did prefill");
  gpu_list("--decode-gpus", "decode", "The same, for those that did decode");
  add_digest_window_flags(command, options);
  add_digest_reading_flags(command, options);
  command.action([&options] { return run_digest(options); });
}

}  // namespace wattmark::cli
