#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "telemetry/collectors/collector.hpp"
#include "telemetry/collectors/feed.hpp"

namespace wattmark::collectors {
namespace {

// The library's types and constants, so that building needs none of NVIDIA's files.
using NvmlHandle = void*;
struct NvmlPciInfo {
  std::array<char, 16> short_bus_id;
  unsigned domain, bus, device, device_id, subsystem_id;
  std::array<char, 32> bus_id;
};
struct NvmlUtilization {
  unsigned gpu, memory;
};
struct NvmlTemperature {
  unsigned version = 12 | 1U << 24;  // Its size, and 1.
  int sensor, celsius = 0;
};
constexpr int nvml_success = 0, nvml_not_supported = 3;
constexpr int nvml_die_temperature = 0, nvml_sm_clock = 1, nvml_memory_clock = 2;

// A function that the library lacks answers as one that the GPU does not support.
template <class... Arguments>
class NvmlCall {
 public:
  NvmlCall(void* library, const char* name)
      : function_(reinterpret_cast<int (*)(Arguments...)>(::dlsym(library, name))) {}
  int operator()(Arguments... arguments) const {
    return function_ != nullptr ? function_(arguments...) : nvml_not_supported;
  }

 private:
  int (*function_)(Arguments...);
};

class Nvml final : public PolledCollector {
 public:
  explicit Nvml(void* library) : library_(library) {
    if (const int status = NvmlCall<>(library_, "nvmlInit_v2")(); status != nvml_success)
      throw Failure("nvmlInit_v2 failed: " + explain(status));
  }
  ~Nvml() override { NvmlCall<>(library_, "nvmlShutdown")(); }
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;

  std::string name() const override { return "nvml"; }

  void find_devices() {
    unsigned count = 0;
    int status = NvmlCall<unsigned*>(library_, "nvmlDeviceGetCount_v2")(&count);
    const NvmlCall<unsigned, NvmlHandle*> handle_of(library_, "nvmlDeviceGetHandleByIndex_v2");
    for (unsigned index = 0; index < count; ++index) {
      // The count includes GPUs that this process may not use, and CUDA passes over those too.
      NvmlHandle handle = nullptr;
      status = handle_of(index, &handle);
      if (status == nvml_success) add_device(index, handle);
    }
    if (devices_.empty())
      throw Failure(status == nvml_success ? "it finds no GPU" : "no GPU can be read: " + explain(status));
    unsigned milliwatts = 0;
    const auto gives_power = [&](NvmlHandle handle) {
      status = power_usage_(handle, &milliwatts);
      return status == nvml_success;
    };
    if (std::ranges::none_of(handles_, gives_power))
      throw Failure("no GPU gives its power: " + explain(status));
  }

 private:
  void add_device(unsigned index, NvmlHandle handle) {
    const auto text_of = [&](const char* function) {
      std::array<char, 97> text{};
      const NvmlCall<NvmlHandle, char*, unsigned> read(library_, function);
      return read(handle, text.data(), 96) == nvml_success ? printable(text.data()) : "";
    };
    NvmlPciInfo pci{};
    NvmlCall<NvmlHandle, NvmlPciInfo*>(library_, "nvmlDeviceGetPciInfo_v3")(handle, &pci);
    pci.bus_id.back() = '\0';
    unsigned mig_mode = 0, pending_mig_mode = 0;
    NvmlCall<NvmlHandle, unsigned*, unsigned*>(library_, "nvmlDeviceGetMigMode")(handle, &mig_mode,
                                                                                 &pending_mig_mode);
    devices_.push_back({.id = std::to_string(index),
                        .uuid = text_of("nvmlDeviceGetUUID"),
                        .bus = bus_address(pci.bus_id.data()),
                        .model = text_of("nvmlDeviceGetName"),
                        .partitioned = mig_mode == 1});
    handles_.push_back(handle);
  }

  void poll(Feed& feed) override {
    for (std::size_t device = 0; device < handles_.size(); ++device) {
      NvmlHandle handle = handles_[device];
      Sample sample{.device = device, .power_field = "nvmlDeviceGetPowerUsage"};
      auto& values = sample.values;
      unsigned number = 0;
      const int status = power_usage_(handle, &number);
      sample.at = wall_now();
      if (status == nvml_success) {
        values[power] = number / 1e3;
      } else if (status != nvml_not_supported) {
        feed.report(fmt::format("GPU {} gave no power: {}", devices_[device].id, explain(status)));
      }
      if (unsigned long long millijoules = 0; total_energy_(handle, &millijoules) == nvml_success)
        values[energy_counter] = static_cast<double>(millijoules) / 1e3;
      if (NvmlTemperature die{.sensor = nvml_die_temperature}; temperature_(handle, &die) == nvml_success) {
        values[temperature] = die.celsius;
      } else if (old_temperature_(handle, nvml_die_temperature, &number) == nvml_success) {
        values[temperature] = number;
      }
      if (clock_(handle, nvml_sm_clock, &number) == nvml_success) values[sm_clock] = number;
      if (clock_(handle, nvml_memory_clock, &number) == nvml_success) values[memory_clock] = number;
      if (NvmlUtilization use{}; utilization_(handle, &use) == nvml_success) {
        values[busy] = use.gpu;
        values[memory_busy] = use.memory;
      }
      feed.add(sample);
    }
  }

  std::string explain(int status) const {
    const auto describe = reinterpret_cast<const char* (*)(int)>(::dlsym(library_, "nvmlErrorString"));
    return describe != nullptr ? printable(describe(status)) : fmt::format("error {}", status);
  }

  void* library_;
  NvmlCall<NvmlHandle, unsigned*> power_usage_{library_, "nvmlDeviceGetPowerUsage"};
  NvmlCall<NvmlHandle, unsigned long long*> total_energy_{library_, "nvmlDeviceGetTotalEnergyConsumption"};
  NvmlCall<NvmlHandle, NvmlTemperature*> temperature_{library_, "nvmlDeviceGetTemperatureV"};
  // NVML 13 deprecates it, and older drivers have no other.
  NvmlCall<NvmlHandle, int, unsigned*> old_temperature_{library_, "nvmlDeviceGetTemperature"};
  NvmlCall<NvmlHandle, int, unsigned*> clock_{library_, "nvmlDeviceGetClockInfo"};
  NvmlCall<NvmlHandle, NvmlUtilization*> utilization_{library_, "nvmlDeviceGetUtilizationRates"};
  std::vector<NvmlHandle> handles_;
};

}  // namespace

std::shared_ptr<Collector> open_nvml() {
  // It stays loaded: it may have threads of its own.
  void* library = ::dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw Failure(printable(::dlerror()));
  auto nvml = std::make_shared<Nvml>(library);
  nvml->find_devices();
  return nvml;
}

}  // namespace wattmark::collectors
