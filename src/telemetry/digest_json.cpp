#include <fmt/core.h>

#include "base/json_absent.hpp"
#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "telemetry/digest.hpp"
#include "telemetry/energy_counter.hpp"
#include "telemetry/log_notes.hpp"
#include "telemetry/sample.hpp"
#include "telemetry/stale.hpp"

namespace wattmark::telemetry {
namespace {

json::object device_json(const DeviceDigest& device, bool dated) {
  const auto time_json = [&](std::optional<WallTime> time) {
    return text_or_null(time && dated ? exact_iso_utc(*time) : "");
  };
  json::object object;
  object["id"] = device.id;
  object["kind"] = device.kind;
  object["host"] = text_or_null(device.host);
  object["uuid"] = text_or_null(device.uuid);
  object["role"] = text_or_null(device.role);
  object["power_field"] = text_or_null(device.power_field);
  object["samples"] = device.samples;
  object["first_at"] = time_json(device.first_at);
  object["last_at"] = time_json(device.last_at);
  object["energy_j"] = or_null(device.energy_j);
  object["max_gap_s"] = or_null(device.max_gap_s);
  for (std::size_t i = 0; i < slot::counter; ++i) object[reading_names[i]] = nullptr;
  for (const auto& [name, reading] : device.readings) {
    object[name] =
        json::object{{"samples", reading.samples}, {"mean", reading.mean},     {"min", reading.min},
                     {"max", reading.max},         {"median", reading.median}, {"p95", reading.p95},
                     {"p99", reading.p99},         {"stddev", reading.stddev}};
  }
  return object;
}

void add_counter_warnings(const Digest& digest, std::vector<std::string>& sentences) {
  if (const json::value* error = digest.sidecars.if_contains("energy_counters_error");
      error && error->is_string()) {
    sentences.push_back("The energy counters could not be read: " + std::string(error->get_string()) + ".");
  }
  const auto check = check_counters(digest);
  if (!check && digest.sidecars.contains("energy_counters"))
    sentences.emplace_back(
        "The energy counters have both readings for none of the log's GPUs, so nothing is compared.");
  if (!check) return;
  if (!check->negative_delta_gpus.empty()) {
    sentences.push_back(
        fmt::format("The energy counter of GPU {} fell, as it does on a reset, so it gives no total.",
                    printable(joined(check->negative_delta_gpus, ", "))));
  } else if (check->counter_rise_j && check->integrated_energy_j && !check->within_tolerance.value_or(true)) {
    sentences.push_back(
        fmt::format("The energy counters rose by {:.0f} J, but the power readings add up to {:.0f} J.",
                    *check->counter_rise_j, *check->integrated_energy_j));
  }
}

}  // namespace

std::vector<std::string> warnings(const Digest& digest) {
  std::vector<std::string> sentences, powerless;
  for (const DeviceDigest& device : digest.devices) {
    if (device.samples == 0) powerless.push_back(device.id);
  }
  if (!powerless.empty()) {
    sentences.push_back(fmt::format("No row gives the power of GPU {}, so the total leaves it out.",
                                    printable(joined(powerless, ", "))));
  }
  if (const auto notes = notes_of(digest.sidecars)) {
    if (notes->gpu_column.empty()) {
      sentences.emplace_back(
          "No column names the GPU, so every row counts as GPU 0. If there are several, give --gpu-column.");
    }
    if (!notes->gpus_with_several_uuids.empty()) {
      sentences.push_back(
          fmt::format("GPU {} has several UUIDs, so its figures mix different GPUs. Give the UUID's column "
                      "as --gpu-column.",
                      printable(joined(notes->gpus_with_several_uuids, ", "))));
    }
  }
  for (const StaleHost& host : digest.stale_hosts) sentences.push_back(stale_warning(host));
  add_counter_warnings(digest, sentences);
  return sentences;
}

json::object to_json(const Digest& digest) {
  json::array gpus, cpu_sensors, stale, sentences;
  std::uint64_t samples = 0;
  const auto notes = notes_of(digest.sidecars);
  const bool dated = !notes || !notes->time_of_day_only;
  for (const DeviceDigest& device : digest.devices) {
    (device.kind == "gpu" ? gpus : cpu_sensors).emplace_back(device_json(device, dated));
    if (device.kind == "gpu") samples += device.samples;
  }
  for (const StaleHost& host : digest.stale_hosts) {
    stale.emplace_back(json::object{{"host", text_or_null(host.host)}, {"unchanged_s", host.unchanged_s}});
  }
  for (const std::string& sentence : warnings(digest)) sentences.emplace_back(sentence);

  json::object object;
  object["collector"] = digest.collector;
  object["gpus"] = std::move(gpus);
  object["cpu_sensors"] = std::move(cpu_sensors);
  object["samples"] = samples;
  object["skipped_rows"] = digest.skipped_rows;
  object["total_energy_j"] = or_null(total_gpu_energy_j(digest));
  object["time_zone"] = text_or_null(notes ? notes->time_zone : "");
  object["time_zone_assumed"] = notes && notes->time_zone_assumed;
  object["clock_offset_s"] = notes ? notes->clock_offset_s : 0;
  const auto check = check_counters(digest);
  object["energy_counter_check"] = check ? json::value(to_json(*check)) : json::value(nullptr);
  object["stale_hosts"] = std::move(stale);
  object["warnings"] = std::move(sentences);
  return object;
}

}  // namespace wattmark::telemetry
