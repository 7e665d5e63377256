#include "telemetry/collectors/host_meter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"

namespace wattmark::collectors {

HostMeter::HostMeter(std::string host, const Settings& settings, std::span<const Claim> claims)
    : host_(std::move(host)), interval_(from_seconds(settings.interval_s)), sensors_(open_sensors(settings)) {
  if (!sensors_.gpus) {
    obstacle_ = {"no_power_sensor",
                 fmt::format("no GPU power sensor was found ({})", sensors_.why_no_gpus())};
    return;
  }
  roles_.resize(sensors_.gpus->devices().size());
  try {
    for (const Claim& one : claims) claim(one);
  } catch (const Failure& failure) {
    std::ranges::fill(roles_, "");
    obstacle_ = {"job_gpus_unknown",
                 failure.problem() + (failure.remedy().empty() ? "" : "; ") + failure.remedy()};
  }
}

void HostMeter::claim(const Claim& claim) {
  if (!claim.unknown.empty()) throw Failure(claim.unknown);
  const Collector& sensor = *sensors_.gpus;
  for (const std::size_t gpu : claim.names.empty() ? visible_gpus(sensor, claim.view, claim.count)
                                                   : named_gpus(sensor, claim.names)) {
    if (!roles_[gpu].empty() && roles_[gpu] != claim.role) roles_share_a_gpu_ = true;
    roles_[gpu] = claim.role;
  }
}

std::size_t HostMeter::claimed_gpus() const {
  return roles_.size() - static_cast<std::size_t>(std::ranges::count(roles_, ""));
}

HostRecording HostMeter::begin() {
  if (recorders_.empty()) {
    for (const auto& collector : {sensors_.gpus, sensors_.cpu}) {
      if (collector) recorders_.push_back(std::make_unique<Recorder>(collector, interval_));
    }
  }
  counters_at_begin_ = claimed_counters();
  for (const auto& recorder : recorders_) {
    recorder->take();
    recorder->take_fault();
    recorder->await_samples();
  }
  return {.host = host_, .obstacle = obstacle_};
}

HostRecording HostMeter::end() {
  HostRecording recording{.host = host_, .obstacle = obstacle_, .roles_share_a_gpu = roles_share_a_gpu_};
  for (const auto& recorder : recorders_) {
    recorder->await_samples();
    recording.logs.push_back(take_log(*recorder));
    if (std::string fault = recorder->take_fault(); !fault.empty())
      recording.faults.push_back(std::move(fault));
  }
  if (!counters_at_begin_.empty())
    telemetry::attach_counters(recording.logs.front().sidecars, counters_at_begin_, claimed_counters());
  return recording;
}

telemetry::Counters HostMeter::claimed_counters() const {
  telemetry::Counters claimed;
  if (claimed_gpus() == 0) return claimed;
  const telemetry::Counters all = sensors_.gpus->read_counters();
  for (std::size_t gpu = 0; gpu < roles_.size(); ++gpu) {
    const auto counter = all.find(sensors_.gpus->devices()[gpu].id);
    if (counter != all.end() && !roles_[gpu].empty()) claimed[host_ + "/" + counter->first] = counter->second;
  }
  return claimed;
}

records::TelemetryLog HostMeter::take_log(Recorder& recorder) const {
  const Collector& collector = recorder.collector();
  records::TelemetryLog log{.collector = collector.name()};
  json::object buses;
  for (const Device& device : collector.devices()) {
    const bool gpu = device.kind == "gpu";
    const std::string id = fmt::format("{}/{}", host_, device.id);
    log.devices.push_back({id, device.kind, host_, device.uuid, gpu ? roles_[log.devices.size()] : ""});
    if (!device.bus.empty()) buses[id] = device.bus;
  }
  if (!buses.empty()) log.sidecars["bus_ids"] = std::move(buses);

  for (const Sample& sample : recorder.take()) {
    records::DeviceLog& device = log.devices[sample.device];
    device.times.push_back(sample.at);
    if (sample.values[power]) device.power_field = sample.power_field;
    if (!sample.values[power]) ++log.skipped_rows;
    for (std::size_t i = 0; i < reading_names.size(); ++i)
      device.readings[reading_names[i]].push_back(sample.values[i].value_or(telemetry::no_reading));
  }
  for (records::DeviceLog& device : log.devices) {
    std::erase_if(device.readings, [](const auto& column) {
      return column.first != records::reading::power_w &&
             std::ranges::all_of(column.second, [](double value) { return std::isnan(value); });
    });
  }
  return log;
}

}  // namespace wattmark::collectors
