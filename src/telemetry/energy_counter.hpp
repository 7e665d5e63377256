#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "telemetry/digest.hpp"

// A second opinion on a log's energy, from the GPUs' own counters. It never changes a verdict.
namespace wattmark::telemetry {

using Counters = std::map<std::string, double>;  // Joules, by DeviceLog::id.

// What follows NAME in the two files that lie beside NAME.csv.
constexpr const char* start_counters_ending = "_energy_start.csv";
constexpr const char* end_counters_ending = "_energy_end.csv";

// "gpu,total_energy_consumption" rows. Throws InputError.
Counters read_counters(const std::string& name, std::string_view bytes);
Counters read_counters_file(const std::string& path);

// Keeps the readings from when recording started and stopped in a log's sidecars, under "energy_counters".
void attach_counters(json::object& sidecars, const Counters& start, const Counters& end);
// The same from the two files beside the log, if they are there.
void attach_counters_beside(json::object& sidecars, const std::string& log_path);

struct CounterCheck {
  std::optional<double> counter_rise_j;  // Empty if a counter fell.
  std::optional<double> integrated_energy_j, relative_error;
  std::optional<bool> within_tolerance;
  std::vector<std::string> gpus, negative_delta_gpus;
};

// From attached counters, else from the log's counter column. Empty if there are neither.
std::optional<CounterCheck> check_counters(const Digest& digest);
json::object to_json(const CounterCheck& check);

}  // namespace wattmark::telemetry
