#include "telemetry/energy_counter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "base/csv.hpp"
#include "base/text.hpp"
#include "telemetry/log_columns.hpp"
#include "telemetry/log_scan.hpp"
#include "telemetry/log_values.hpp"

namespace wattmark::telemetry {
namespace {

constexpr double counter_tolerance = 0.05;

Counters counters_from(TextStream stream) {
  const auto columns_of = [](const auto& cells) {
    return guess_columns(std::vector<ColumnName>(cells.begin(), cells.end()));
  };
  csv::Reader reader(std::move(stream), [&](const csv::Cells& cells) {
    const Columns columns = columns_of(cells);
    return columns.labels[label::gpu] && !columns.readings[slot::counter].empty();
  });
  if (!reader.header_recognised()) {
    throw InputError(reader.where(), "the columns are not gpu and total_energy_consumption",
                     "give the output of `amd-smi metric -E --csv`, or a table like it in joules");
  }
  const Columns columns = columns_of(reader.header());
  const ReadingColumn energy = columns.readings[slot::counter][0];
  const auto host = columns.labels[label::host];
  Counters counters;
  while (reader.next()) {
    const std::string gpu = printable(reader.cell(columns.labels[label::gpu].value()));
    const double joules =
        parse_reading(reader.cell(energy.index), slot::counter, energy.scale, reader.dialect().decimal_mark);
    if (!gpu.empty() && joules >= 0)
      counters[host ? printable(reader.cell(*host)) + "/" + gpu : gpu] = joules;
    if (counters.size() > max_gpus) {
      throw InputError(reader.where(), "there are more than the limit of 4,096 GPUs", "split the file");
    }
  }
  return counters;
}

// A counter file of one host names its GPUs without the host.
std::optional<double> counter_of(const json::value* counters, const DeviceDigest& device, bool one_host) {
  if (counters == nullptr) return std::nullopt;
  if (const auto joules = number_member(*counters, device.id)) return joules;
  if (const auto joules = number_member(*counters, device.uuid)) return joules;
  return one_host ? number_member(*counters, device.id.substr(device.id.rfind('/') + 1)) : std::nullopt;
}

// The GPUs with what their counters did; from the attached counters alone if the digest has no device.
std::vector<DeviceDigest> gpus_with_counters(const Digest& digest) {
  std::vector<DeviceDigest> gpus = digest.devices;
  std::erase_if(gpus, [](const DeviceDigest& device) { return device.kind != "gpu" || device.samples == 0; });
  const json::value* const attached = digest.sidecars.if_contains("energy_counters");
  const json::value* const start = attached != nullptr ? member(*attached, "start_j") : nullptr;
  if (start == nullptr || !start->is_object()) return gpus;

  if (digest.devices.empty()) {
    for (const auto& entry : start->get_object()) gpus.push_back({.id = std::string(entry.key())});
    std::ranges::sort(gpus, id_comes_before, &DeviceDigest::id);
  }
  const bool one_host =
      std::ranges::all_of(gpus, [&](const DeviceDigest& gpu) { return gpu.host == gpus[0].host; });
  for (DeviceDigest& gpu : gpus) {
    const auto first = counter_of(start, gpu, one_host),
               last = counter_of(member(*attached, "end_j"), gpu, one_host);
    if (!first || !last) continue;
    gpu.counter_fell = gpu.counter_fell || *last < *first;
    gpu.counter_rise_j = *last - *first;
  }
  return gpus;
}

}  // namespace

Counters read_counters(const std::string& name, std::string_view bytes) {
  return counters_from(TextStream(name, bytes, max_json_bytes));
}

Counters read_counters_file(const std::string& path) {
  return counters_from(TextStream(path, max_json_bytes));
}

void attach_counters(json::object& sidecars, const Counters& start, const Counters& end) {
  json::object both;
  both["start_j"] = json::object(start.begin(), start.end());
  both["end_j"] = json::object(end.begin(), end.end());
  sidecars["energy_counters"] = std::move(both);
  sidecars.erase("energy_counters_error");
}

void attach_counters_beside(json::object& sidecars, const std::string& log_path) {
  std::error_code ignored;
  // `telemetry record` keeps any ending but ".csv" in the counters' names.
  const std::string stem = std::filesystem::exists(log_path + start_counters_ending, ignored)
                               ? log_path
                               : std::filesystem::path(log_path).replace_extension().string();
  const std::string start = stem + start_counters_ending, end = stem + end_counters_ending;
  if (!std::filesystem::exists(start, ignored) && !std::filesystem::exists(end, ignored)) return;
  try {
    attach_counters(sidecars, read_counters_file(start), read_counters_file(end));
  } catch (const InputError& error) {
    const std::string file = std::filesystem::path(error.where().file).filename().string();
    sidecars["energy_counters_error"] = printable(fmt::format("{}: {}", file, error.problem()));
  }
}

std::optional<CounterCheck> check_counters(const Digest& digest) {
  CounterCheck check;
  double rise_j = 0, energy_j = 0;
  bool integrated = true;
  for (const DeviceDigest& gpu : gpus_with_counters(digest)) {
    if (!gpu.counter_rise_j && !gpu.counter_fell) continue;
    check.gpus.push_back(gpu.id);
    if (gpu.counter_fell) check.negative_delta_gpus.push_back(gpu.id);
    rise_j += gpu.counter_rise_j.value_or(0);
    energy_j += gpu.energy_j.value_or(0);
    integrated = integrated && gpu.energy_j;
  }
  if (check.gpus.empty()) return std::nullopt;
  if (integrated) check.integrated_energy_j = energy_j;
  if (!check.negative_delta_gpus.empty()) return check;
  check.counter_rise_j = rise_j;
  if (integrated && rise_j > 0) check.relative_error = std::abs(rise_j - energy_j) / rise_j;
  if (integrated) check.within_tolerance = std::abs(rise_j - energy_j) <= counter_tolerance * rise_j;
  return check;
}

json::object to_json(const CounterCheck& check) {
  json::object object;
  object["counter_rise_j"] = or_null(check.counter_rise_j);
  object["integrated_energy_j"] = or_null(check.integrated_energy_j);
  object["relative_error"] = or_null(check.relative_error);
  object["within_tolerance"] = or_null(check.within_tolerance);
  object["gpus"] = json::array(check.gpus.begin(), check.gpus.end());
  object["negative_delta_gpus"] =
      json::array(check.negative_delta_gpus.begin(), check.negative_delta_gpus.end());
  return object;
}

}  // namespace wattmark::telemetry
