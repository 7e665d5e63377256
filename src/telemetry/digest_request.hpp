#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "records/measured_power.hpp"
#include "telemetry/benchmark_power.hpp"
#include "telemetry/digest.hpp"
#include "telemetry/log_reader.hpp"

// From a path that the user gave, of whichever kind, to its digest and a benchmark's energy.
namespace wattmark::telemetry {

struct DigestRequest {
  std::string path;     // A log, energy counters, CPU samples, or a bundle or one of its files.
  std::string cpu_log;  // If empty, the one beside the log.
  std::string result;   // The file that the benchmark came from, if any.
  ReadOptions reading;
  Job job;
  std::optional<std::int64_t> concurrency;  // In a bundle: only this window.
  bool own_window = false;                  // The benchmark's start and end stand in for a bundle's windows.
};

struct DigestedWindow {
  std::optional<std::int64_t> concurrency;
  records::MeasuredPower power;
};

struct DigestOutcome {
  Digest digest;
  std::vector<DigestedWindow> windows;
  std::optional<std::vector<std::string>> bundle_reasons;
  std::vector<std::string> warnings;  // As worded for the terminal.
};

// Both throw InputError.
DigestOutcome digest_path(const DigestRequest& request, const std::optional<Benchmark>& benchmark);
// Drops the GPUs that the request's job leaves out, if it names any.
void keep_chosen_gpus(const DigestRequest& request, Digest& digest);

}  // namespace wattmark::telemetry
