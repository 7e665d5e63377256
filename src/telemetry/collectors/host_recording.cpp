
#include "base/json_fields.hpp"
#include "telemetry/collectors/host_meter.hpp"

namespace wattmark::collectors {

// As they travel between nodes. JSON has no NaN, so an absent reading is null.
struct SentDevice {
  std::string id, kind, uuid, role, power_field;
  std::vector<WallTime> times;
  std::map<std::string, std::vector<std::optional<double>>> readings;
};
struct SentLog {
  std::string collector;
  std::vector<SentDevice> devices;
  std::uint64_t skipped_rows = 0;
  json::object sidecars;
};
BOOST_DESCRIBE_STRUCT(SentDevice, (), (id, kind, uuid, role, power_field, times, readings))
BOOST_DESCRIBE_STRUCT(SentLog, (), (collector, devices, skipped_rows, sidecars))
BOOST_DESCRIBE_STRUCT(Obstacle, (), (code, explanation))
BOOST_DESCRIBE_STRUCT(HostRecording, (), (host, obstacle, faults, roles_share_a_gpu))

json::value to_json(const HostRecording& recording) {
  std::vector<SentLog> logs;
  for (const records::TelemetryLog& log : recording.logs) {
    SentLog& sent = logs.emplace_back(SentLog{log.collector, {}, log.skipped_rows, log.sidecars});
    for (const records::DeviceLog& device : log.devices) {
      sent.devices.push_back(
          {device.id, device.kind, device.uuid, device.role, device.power_field, device.times});
      for (const auto& [name, values] : device.readings)
        sent.devices.back().readings[name].assign(values.begin(), values.end());
    }
  }
  json::value document = fields_to_json(recording);
  document.as_object()["logs"] = fields_to_json(logs);
  return document;
}

HostRecording recording_from_json(const json::value& source) {
  HostRecording recording;
  std::vector<SentLog> logs;
  fields_from_json(source, recording);
  fields_from_json(source.at("logs"), logs);
  for (const SentLog& sent : logs) {
    auto& log = recording.logs.emplace_back(
        records::TelemetryLog{"", sent.collector, {}, sent.skipped_rows, sent.sidecars});
    for (const SentDevice& device : sent.devices) {
      log.devices.push_back({device.id, device.kind, recording.host, device.uuid, device.role,
                             device.power_field, device.times});
      for (const auto& [name, values] : device.readings) {
        std::vector<double>& column = log.devices.back().readings[name];
        for (const auto& value : values) column.push_back(value.value_or(telemetry::no_reading));
      }
    }
  }
  return recording;
}

}  // namespace wattmark::collectors
