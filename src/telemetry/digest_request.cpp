#include "telemetry/digest_request.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "base/text.hpp"
#include "base/text_file.hpp"
#include "telemetry/bundle.hpp"
#include "telemetry/cpu_samples.hpp"
#include "telemetry/energy_counter.hpp"
#include "telemetry/job_gpus.hpp"
#include "telemetry/log_notes.hpp"
#include "telemetry/log_scan.hpp"
#include "telemetry/log_time.hpp"
#include "telemetry/power_curve.hpp"

namespace wattmark::telemetry {
namespace {

void append_digest(Digest& whole, Digest part) {
  if (whole.collector.empty()) whole.collector = part.collector;
  for (const auto& sidecar : part.sidecars) whole.sidecars.emplace(sidecar.key(), sidecar.value());
  whole.skipped_rows += part.skipped_rows;
  std::ranges::move(part.devices, std::back_inserter(whole.devices));
  std::ranges::move(part.stale_hosts, std::back_inserter(whole.stale_hosts));
}

DigestOutcome digest_bundle(const DigestRequest& request, const std::string& folder,
                            const std::optional<Benchmark>& benchmark) {
  const ReadOptions& reading = request.reading;
  if (!(reading.time_column + reading.power_column + reading.gpu_column + reading.host_column + reading.host +
        request.cpu_log)
           .empty() ||
      reading.clock_offset != Duration::zero()) {
    throw InputError({folder}, "a bundle has fixed columns, hosts and one clock",
                     "leave out the flags that set those, or give its samples.csv");
  }
  const Bundle bundle = read_bundle(files_of_folder(folder));
  DigestOutcome outcome{.bundle_reasons = bundle.reasons};
  for (const records::TelemetryLog& log : bundle.logs) append_digest(outcome.digest, digest(log));

  if (benchmark && request.own_window) {
    Job job = request.job;
    job.reasons = bundle.reasons;
    job.cpu_reasons = bundle.cpu_reasons;
    outcome.windows.push_back({std::nullopt, measure_power(bundle.logs, *benchmark, job)});
    return outcome;
  }
  std::vector<std::int64_t> concurrencies;
  for (const BundleWindow& window : bundle.windows) {
    if (window.concurrency && (concurrencies.empty() || concurrencies.back() != *window.concurrency)) {
      concurrencies.push_back(*window.concurrency);
    }
  }
  if (request.concurrency) concurrencies = {*request.concurrency};
  if (benchmark && concurrencies.size() != 1) {
    throw InputError({request.result}, "the result does not say which window is its own",
                     "give --concurrency");
  }
  for (const std::int64_t concurrency : concurrencies) {
    outcome.windows.push_back({concurrency, measure_bundle(bundle, concurrency, benchmark, request.job)});
  }
  return outcome;
}

Content content_of_file(const std::string& path) {
  std::string head(mebibyte, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(head.data(), static_cast<std::streamsize>(head.size()));
  head.resize(static_cast<std::size_t>(file.gcount()));
  return detect_content(head);
}

records::TelemetryLog read_cpu_log(const std::string& path, const ReadOptions& reading) {
  if (content_of_file(path) == Content::cpu_samples) {
    return read_cpu_samples(open_log(path), reading.clock_offset);
  }
  records::TelemetryLog log =
      read_log(open_log(path),
               {.time_zone = reading.time_zone, .host = reading.host, .clock_offset = reading.clock_offset});
  if (std::ranges::count(log.devices, "gpu", &records::DeviceLog::kind) > 0) {
    throw LogError("cpu_samples_header_mismatch", {path}, "the log is not one of CPU sockets",
                   "give a bundle's cpu/samples.csv, or the NAME_cpu.csv of `telemetry record`");
  }
  return log;
}

// The CPU samples that a flag names, or those beside the log. Only the former must be readable.
void add_cpu_log(const DigestRequest& request, Job& job, std::vector<records::TelemetryLog>& logs,
                 std::vector<std::string>& warnings) {
  const std::string beside = std::filesystem::path(request.path).replace_extension().string() + "_cpu.csv";
  std::error_code ignored;
  if (request.cpu_log.empty() && !std::filesystem::exists(beside, ignored)) return;
  try {
    logs.push_back(read_cpu_log(request.cpu_log.empty() ? beside : request.cpu_log, request.reading));
  } catch (const LogError& error) {
    if (!request.cpu_log.empty()) throw;
    job.cpu_reasons.push_back(error.reason().starts_with("cpu_") ? error.reason() : "cpu_samples_malformed");
    warnings.push_back(fmt::format("{}: warning: {}", printable(beside), error.problem()));
  }
}

DigestOutcome digest_log(const DigestRequest& request, const std::optional<Benchmark>& benchmark,
                         bool is_regular) {
  DigestOutcome outcome;
  std::vector<records::TelemetryLog> logs, cpu_logs;
  if (benchmark && !is_regular) {
    logs.push_back(read_log_file(request.path, request.reading));
    outcome.digest = digest(logs[0]);
  } else {
    outcome.digest = digest_file(request.path, request.reading);
  }
  if (benchmark && is_regular) {
    ReadOptions reading = request.reading;
    const auto time = [](std::optional<double> unix_s) {
      return from_unix(unix_s.value_or(0)).value_or(WallTime());
    };
    reading.keep = {time(benchmark->start_unix) - max_sample_gap, time(benchmark->end_unix) + max_sample_gap};
    logs.push_back(read_log_file(request.path, reading));
  }
  Job job = request.job;
  add_cpu_log(request, job, cpu_logs, outcome.warnings);
  for (records::TelemetryLog& log : cpu_logs) {
    append_digest(outcome.digest, digest(log));
    logs.push_back(std::move(log));
  }
  if (benchmark) outcome.windows.push_back({std::nullopt, measure_power(logs, *benchmark, job)});
  return outcome;
}

DigestOutcome digest_counters(const std::string& path) {
  for (const std::string_view ending : {start_counters_ending, end_counters_ending}) {
    if (!path.ends_with(ending)) continue;
    const std::string stem = path.substr(0, path.size() - ending.size());
    DigestOutcome outcome{{.collector = "counters"}};
    attach_counters(outcome.digest.sidecars, read_counters_file(stem + start_counters_ending),
                    read_counters_file(stem + end_counters_ending));
    return outcome;
  }
  throw InputError({path}, "the file holds energy counters, not a log",
                   "give the log, with this file as --energy-start or --energy-end");
}

}  // namespace

DigestOutcome digest_path(const DigestRequest& request, const std::optional<Benchmark>& benchmark) {
  std::error_code ignored;
  if (std::filesystem::is_directory(request.path, ignored))
    return digest_bundle(request, request.path, benchmark);
  if (!std::filesystem::is_regular_file(request.path, ignored)) return digest_log(request, benchmark, false);

  const std::filesystem::path folder = std::filesystem::absolute(request.path).parent_path();
  switch (content_of_file(request.path)) {
    case Content::bundle_manifest:
      return digest_bundle(request, folder.string(), benchmark);
    case Content::bundle_window:
      return digest_bundle(request, folder.parent_path().string(), benchmark);
    case Content::energy_counters:
      return digest_counters(request.path);
    case Content::cpu_samples: {
      const std::vector logs = {read_cpu_samples(open_log(request.path), request.reading.clock_offset)};
      DigestOutcome outcome{digest(logs[0])};
      if (benchmark) outcome.windows.push_back({std::nullopt, measure_power(logs, *benchmark, request.job)});
      return outcome;
    }
    default:
      return digest_log(request, benchmark, true);
  }
}

void keep_chosen_gpus(const DigestRequest& request, Digest& digest) {
  if (request.job.gpus.empty()) return;
  std::vector<std::string> ids;
  std::vector<bool> chosen;
  for (const DeviceDigest& device : digest.devices) {
    if (device.kind == "gpu") ids.push_back(device.id);
    chosen.push_back(device.kind != "gpu");
  }
  for (const JobGpu& gpu : request.job.gpus) {
    bool found = false;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      DeviceDigest& device = digest.devices[i];
      const std::string bus_id = bus_id_of(digest.sidecars, device.id);
      if (device.kind != "gpu" || !names_device(gpu.name, device.id, device.uuid, bus_id)) continue;
      chosen[i] = found = true;
      if (!gpu.role.empty()) device.role = gpu.role;
    }
    if (!found) {
      throw InputError({request.path}, fmt::format("there is no GPU '{}'", printable(gpu.name, 60)),
                       "choose from " + printable(joined(ids, ", ")));
    }
  }
  std::vector<DeviceDigest> kept;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    if (chosen[i]) kept.push_back(std::move(digest.devices[i]));
  }
  digest.devices = std::move(kept);
}

}  // namespace wattmark::telemetry
