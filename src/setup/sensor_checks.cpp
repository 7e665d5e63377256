#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <vector>

#include "base/text.hpp"
#include "launch/gpu_memory.hpp"
#include "setup/checks.hpp"
#include "telemetry/collectors/recorder.hpp"

namespace wattmark::setup {
namespace {

// One round of samples, taken as a run takes them.
Finding sampled_power(const char* check, const std::shared_ptr<collectors::Collector>& collector,
                      const collectors::Settings& settings) {
  collectors::Recorder recorder(collector, from_seconds(settings.interval_s));
  recorder.await_samples();
  std::map<std::size_t, double> watts_by_device;
  for (const collectors::Sample& sample : recorder.take()) {
    if (const auto& watts = sample.values[collectors::power]) watts_by_device[sample.device] = *watts;
  }
  std::vector<std::string> readings;
  const std::vector<collectors::Device>& devices = collector->devices();
  readings.reserve(devices.size());
  for (std::size_t i = 0; i < devices.size(); ++i) {
    readings.push_back(watts_by_device.contains(i)
                           ? fmt::format("{} at {:.0f} W", devices[i].id, watts_by_device[i])
                           : devices[i].id + " not at all");
  }
  const std::string detail = fmt::format("{} reads {}", collector->name(), joined(readings, ", "));
  if (watts_by_device.size() == devices.size()) return {check, Status::ok, detail};
  const std::string fault = recorder.take_fault();
  return {check, watts_by_device.empty() ? Status::failed : Status::warning,
          fault.empty() ? detail : fmt::format("{} ({})", detail, fault),
          "a run on a device without readings has no power figures: check its driver, or try another "
          "--collector"};
}

Finding gpu_memory_use() {
  const auto held = launch::held_gpu_memory("nvidia-smi", collectors::system_path("/sys/class/drm"));
  if (held.empty()) return {"gpu_memory", Status::ok, "none was found in use"};
  return {"gpu_memory", Status::warning, joined(held, "; "),
          "end the job that holds it, unless it is the server that you mean to measure"};
}

}  // namespace

void check_sensors(const Needs& needs, const Tell& tell) {
  const collectors::Sensors sensors = collectors::open_sensors(needs.sensors);
  if (sensors.gpus) {
    // It forks, so it comes before the recorder's thread.
    if (needs.sensors.reads_this_host()) tell(gpu_memory_use());
    tell(sampled_power("gpu_power", sensors.gpus, needs.sensors));
  } else {
    const bool named = needs.sensors.collector != "auto" || !needs.sensors.exporter_url.empty();
    tell(
        {"gpu_power", named ? Status::failed : Status::warning,
         fmt::format("no sensor, so runs here have no power figures ({})", sensors.why_no_gpus()),
         "run on the GPUs' host with their driver (in Docker, --gpus all), or give the --exporter-url of its "
         "DCGM or AMD exporter"});
  }
  if (sensors.cpu) {
    tell(sampled_power("cpu_power", sensors.cpu, needs.sensors));
  } else {
    tell({"cpu_power", Status::skipped, "no meter of a Grace socket; only NVL72 trays need one"});
  }
}

}  // namespace wattmark::setup
