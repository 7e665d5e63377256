#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "records/telemetry_log.hpp"
#include "telemetry/energy_counter.hpp"
#include "telemetry/sample.hpp"

// Live power sensors, and their recording.
namespace wattmark::collectors {

// What is empty is unknown.
struct Device {
  std::string id;            // The tool's own number for it.
  std::string kind = "gpu";  // As in records::DeviceLog.
  std::string uuid, bus, model;
  bool partitioned = false;  // By MIG or AMD's like. Its sensor still covers the whole card.
};

// Each has the name and unit of its place in `reading_names`.
enum Reading : std::size_t { power, temperature, sm_clock, memory_clock, busy, memory_busy, energy_counter };
using telemetry::reading_names;
static_assert(energy_counter + 1 == reading_names.size());

struct Sample {
  std::size_t device = 0;  // Its place among the collector's devices.
  WallTime at;
  std::string_view power_field;  // A literal: the call or column that gave the power.
  std::array<std::optional<double>, reading_names.size()> values;
};

enum class Vendor { nvidia, amd };

class Feed;

class Collector {
 public:
  virtual ~Collector() = default;

  virtual std::string name() const = 0;
  virtual Vendor vendor() const { return Vendor::nvidia; }
  // An exporter is another process, and may see GPUs that this one does not.
  virtual bool shares_our_view() const { return true; }
  const std::vector<Device>& devices() const { return devices_; }

  // Fills the feed until that is stopped. Faults go to the feed too.
  virtual void run(Feed& feed) = 0;
  // For a sensor whose samples lack the energy counter. Any thread may ask.
  virtual telemetry::Counters read_counters() const { return {}; }

 protected:
  std::optional<std::size_t> device_with_id(std::string_view id) const;

  std::vector<Device> devices_;
};

// One that is asked for each round of samples.
class PolledCollector : public Collector {
 public:
  void run(Feed& feed) final;

 private:
  // Throws Failure.
  virtual void poll(Feed& feed) = 0;
};

// Each has found at least one device, or throws Failure with the reason.
std::shared_ptr<Collector> open_nvml();
std::shared_ptr<Collector> open_nvidia_smi();
std::shared_ptr<Collector> open_amd_smi();
std::shared_ptr<Collector> open_exporter(const std::string& url);
std::shared_ptr<Collector> open_hwmon();

// "0000:1b:00.0", from any tool's spelling. Empty if it is no PCI address.
std::string bus_address(std::string_view text);

// Whether the AMD card at this address, whatever its function, poses as several GPUs.
bool is_partitioned_amd_card(std::string_view bus);

// A path of /sys, /proc or /dev, under WATTMARK_SYSTEM_ROOT if that is set.
std::string system_path(std::string_view path);

}  // namespace wattmark::collectors
