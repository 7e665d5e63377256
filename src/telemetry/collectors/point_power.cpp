#include "telemetry/collectors/point_power.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "telemetry/digest.hpp"
#include "telemetry/energy_counter.hpp"
#include "telemetry/reasons.hpp"

namespace wattmark::collectors {
namespace {

using Logs = std::vector<records::TelemetryLog>;

constexpr std::string_view explanation_key = "explanation";
// Sensors average over up to a second, so the readings trail the load by half of that.
constexpr double short_window_s = 10;

records::MeasuredPower no_power(const std::vector<Obstacle>& obstacles) {
  records::MeasuredPower power{.power_valid = false,
                               .power_metric_schema_version = records::power_schema_version};
  for (const Obstacle& obstacle : obstacles)
    telemetry::add_reason(power.power_invalid_reasons, obstacle.code);
  return power;
}

std::vector<Obstacle> obstacles_of(const std::vector<HostRecording>& recordings) {
  std::vector<Obstacle> obstacles;
  std::map<std::string, std::string> host_by_uuid;
  for (const HostRecording& recording : recordings) {
    if (recording.obstacle) {
      const std::string where = recordings.size() > 1 ? fmt::format("on {}, ", recording.host) : "";
      obstacles.push_back({recording.obstacle->code, where + recording.obstacle->explanation});
    }
    for (const records::TelemetryLog& log : recording.logs) {
      for (const records::DeviceLog& gpu : log.devices) {
        if (gpu.role.empty() || gpu.uuid.empty()) continue;
        const std::string& first = host_by_uuid.emplace(gpu.uuid, recording.host).first->second;
        if (first != recording.host)
          obstacles.push_back(
              {"gpu_uuid_changed", fmt::format("{} and {} both read {}", first, recording.host, gpu.uuid)});
      }
    }
  }
  return obstacles;
}

Logs logs_of(std::vector<HostRecording>& recordings, records::Point& point) {
  const bool pooled = std::ranges::any_of(recordings, &HostRecording::roles_share_a_gpu);
  auto& warnings = point.summary.verdict.warnings;
  if (pooled)
    warnings.emplace_back("power_roles: prefill and decode share a GPU, so power is not split by role");
  Logs logs;
  for (HostRecording& recording : recordings) {
    for (const std::string& fault : recording.faults)
      warnings.push_back(fmt::format("power_sensor: on {}, {}", recording.host, fault));
    for (records::TelemetryLog& log : recording.logs) {
      log.name = fmt::format("{}/{}/{}", exact_iso_utc(point.started_at), recording.host, log.collector);
      for (records::DeviceLog& device : log.devices) {
        if (pooled && !device.role.empty()) device.role = "agg";
      }
      logs.push_back(std::move(log));
    }
  }
  return logs;
}

// Second opinions, on the job's GPUs alone. None changes the verdict.
void cross_check(const Logs& logs, records::MeasuredPower& power, std::vector<std::string>& warnings) {
  json::object counter_checks;
  for (records::TelemetryLog own : logs) {
    // One that never gave power is a card's second die, or is in the verdict already.
    std::erase_if(own.devices, [](const records::DeviceLog& device) {
      return device.role.empty() || device.power_field.empty();
    });
    if (own.devices.empty()) continue;
    const telemetry::Digest digest = telemetry::digest(own);
    if (const auto check = telemetry::check_counters(digest))
      counter_checks[own.devices.front().host] = telemetry::to_json(*check);
    for (const std::string& warning : telemetry::warnings(digest))
      warnings.push_back("power_sensor: " + warning);
    std::vector<std::string> idle;
    for (const telemetry::DeviceDigest& gpu : digest.devices) {
      const auto use = gpu.readings.find(records::reading::utilization_pct);
      if (use != gpu.readings.end() && use->second.samples > 2 && use->second.max == 0)
        idle.push_back(gpu.id);
    }
    if (!idle.empty()) {
      warnings.push_back(fmt::format(
          "power_idle_gpu: GPU {} never showed any use; is it really the server's?", joined(idle, ", ")));
    }
  }
  if (!counter_checks.empty()) power.power_audit["energy_counter_checks"] = std::move(counter_checks);
}

void warn_of_window(const telemetry::Benchmark& benchmark, records::Summary& summary) {
  auto& warnings = summary.verdict.warnings;
  if (benchmark.duration_s < short_window_s) {
    warnings.push_back(
        fmt::format("power_short_window: sensors trail the load by up to a second, which matters in a "
                    "window of {:.1f} s; measure for a minute or more",
                    benchmark.duration_s.value_or(0)));
  }
  if (100 * summary.unfinished_output_tokens > summary.output_tokens.value_or(0)) {
    warnings.emplace_back(
        "power_unfinished: joules per token count only completed requests' tokens, but also the "
        "energy of those that were cut off; allow a longer grace period");
  }
}

}  // namespace

std::vector<records::TelemetryLog> add_power(std::vector<HostRecording> recordings,
                                             const telemetry::Benchmark& benchmark, records::Point& point) {
  std::vector<Obstacle> obstacles = obstacles_of(recordings);
  Logs logs;
  if (point.deployment.simulated) {
    obstacles = {{"simulated_engine", "the engine is simulated, so no GPU's power is its own"}};
  } else {
    logs = logs_of(recordings, point);
  }

  records::MeasuredPower power = no_power(obstacles);
  if (!logs.empty()) {
    const records::MeasuredPower measured = telemetry::measure_power(
        logs, benchmark, {.expected_gpus = point.deployment.gpus, .reasons = power.power_invalid_reasons});
    // With an obstacle, the other reasons follow from it, and would only hide it.
    auto reasons = obstacles.empty() ? measured.power_invalid_reasons : power.power_invalid_reasons;
    power = measured;
    power.power_invalid_reasons = std::move(reasons);
    cross_check(logs, power, point.summary.verdict.warnings);
  }
  std::vector<std::string> words;
  if (obstacles.empty())
    std::ranges::transform(power.power_invalid_reasons, std::back_inserter(words), telemetry::explain_reason);
  std::ranges::transform(obstacles, std::back_inserter(words), &Obstacle::explanation);
  if (!words.empty()) power.power_audit[explanation_key] = printable(joined(words, "; "), 2000);
  if (words.empty()) warn_of_window(benchmark, point.summary);
  point.summary.power = std::move(power);
  return logs;
}

std::string why_no_power(const records::Summary& summary) {
  const json::value* words =
      summary.power ? summary.power->power_audit.if_contains(explanation_key) : nullptr;
  return words != nullptr && words->is_string() ? std::string(words->get_string()) : "";
}

}  // namespace wattmark::collectors
