#include "telemetry/collectors/gpu_mapping.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <numeric>
#include <set>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace wattmark::collectors {
namespace {

using Devices = std::vector<Device>;

constexpr const char* name_them = "name the GPUs in 'power.gpus'";

std::vector<std::string> entries_of(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code absent;
  for (std::filesystem::directory_iterator entry(folder, absent), end; entry != end; entry.increment(absent))
    names.push_back(entry->path().filename());
  return names;
}

std::optional<std::size_t> only_match(const Devices& devices,
                                      const std::function<bool(const Device&)>& matches) {
  if (std::ranges::count_if(devices, matches) != 1) return std::nullopt;
  return std::ranges::find_if(devices, matches) - devices.begin();
}

std::optional<std::size_t> by_uuid_start(const Devices& devices, std::string_view start) {
  return only_match(devices,
                    [&](const Device& one) { return lowered(one.uuid).starts_with(lowered(start)); });
}

// What a *_VISIBLE_DEVICES variable leaves. As in the runtimes, the list ends at its first unknown entry.
Devices narrowed(Devices all, const GpuView& view, const char* variable) {
  const auto list = view.variables.find(variable);
  if (list == view.variables.end()) return all;
  Devices left;
  for (std::string_view entry : split(list->second, ',')) {
    entry = trimmed(entry);
    if (entry.starts_with("MIG-"))
      throw Failure(
          fmt::format("{} names a MIG instance, and only whole GPUs have a power sensor", variable));
    const auto number = parse_integer(entry);
    const auto place = entry.starts_with("GPU-")                 ? by_uuid_start(all, entry)
                       : number >= 0 && number < std::ssize(all) ? std::optional<std::size_t>(*number)
                                                                 : std::nullopt;
    if (!place) break;
    left.push_back(all[*place]);
  }
  return left;
}

// The GPUs that this process may use. Under Slurm's cgroups they are fewer than an exporter's, and
// renumbered.
Devices our_own_gpus(const Collector& sensor) {
  if (sensor.shares_our_view()) return sensor.devices();
  try {
    if (sensor.vendor() == Vendor::amd) return open_amd_smi()->devices();
    return open_nvml()->devices();
  } catch (const Failure& failure) {
    throw Failure("the exporter's GPUs cannot be matched with this machine's: " + failure.problem(),
                  name_them);
  }
}

Devices cuda_gpus(const Collector& sensor, const GpuView& view) {
  Devices all = our_own_gpus(sensor);
  if (view.unconfined) {
    for (const std::string& name : entries_of(system_path("/proc/driver/nvidia/gpus"))) {
      const std::string bus = bus_address(name);
      if (std::ranges::count(all, bus, &Device::bus) == 0) all.push_back({.bus = bus});
    }
  }
  std::ranges::stable_sort(all, {}, &Device::bus);
  // By default CUDA numbers the fastest first, and equals by their bus address.
  std::set<std::string> models;
  for (const Device& device : all) models.insert(device.model);
  models.erase("");
  const auto order = view.variables.find("CUDA_DEVICE_ORDER"),
             list = view.variables.find("CUDA_VISIBLE_DEVICES");
  const bool by_bus = order != view.variables.end() && order->second == "PCI_BUS_ID";
  const bool by_uuid = list != view.variables.end() &&
                       std::ranges::none_of(split(list->second, ','), [](std::string_view entry) {
                         return parse_integer(trimmed(entry)).has_value();
                       });
  if (models.size() > 1 && !by_bus && !by_uuid) {
    throw Failure("the machine has GPUs of several models, so CUDA's numbers for them are unknown",
                  fmt::format("set CUDA_DEVICE_ORDER=PCI_BUS_ID, or {}", name_them));
  }
  return narrowed(std::move(all), view, "CUDA_VISIBLE_DEVICES");
}

// ROCm numbers GPUs as the kernel's compute topology does, which is often not amd-smi's order.
Devices rocm_topology(const GpuView& view) {
  const std::string folder = system_path("/sys/class/kfd/kfd/topology/nodes");
  std::map<std::int64_t, Device> by_node;
  for (const std::string& node : entries_of(folder)) {
    std::map<std::string, std::uint64_t> properties;
    std::ifstream file(fmt::format("{}/{}/properties", folder, node));
    for (std::string name; file >> name;) file >> properties[name];
    // The kernel does not show a GPU that our cgroup denies.
    if (properties.empty() && view.unconfined)
      throw Failure("the container sees GPUs that Slurm did not give the job", name_them);
    if (properties["simd_count"] == 0) continue;
    const std::string render = system_path(fmt::format("/dev/dri/renderD{}", properties["drm_render_minor"]));
    if (!view.unconfined && !Descriptor(::open(render.c_str(), O_RDWR | O_CLOEXEC))) continue;
    const std::uint64_t location = properties["location_id"];
    const std::string bus = fmt::format("{:04x}:{:02x}:{:02x}.{:x}", properties["domain"],
                                        (location >> 8) & 0xff, (location >> 3) & 0x1f, location & 7);
    by_node[parse_integer(node).value_or(0)] = {.uuid = fmt::format("GPU-{:016x}", properties["unique_id"]),
                                                .bus = bus,
                                                .partitioned = is_partitioned_amd_card(bus)};
  }
  if (by_node.empty())
    throw Failure(fmt::format("{} lists no GPU that we may use", printable(folder)), name_them);
  Devices all;
  for (auto& [node, device] : by_node) all.push_back(std::move(device));
  return all;
}

Devices rocm_gpus(const Collector& sensor, const GpuView& view) {
  // HIP counts within what ROCr leaves, and heeds CUDA's variable if its own is empty.
  const auto hip = view.variables.find("HIP_VISIBLE_DEVICES");
  const bool has_hip = hip != view.variables.end() && !hip->second.empty();
  Devices left = narrowed(narrowed(rocm_topology(view), view, "ROCR_VISIBLE_DEVICES"), view,
                          has_hip ? "HIP_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES");
  // amd-smi and the exporter spell a UUID otherwise than ROCr.
  const Devices listed = our_own_gpus(sensor);
  for (Device& device : left) {
    const auto found = std::ranges::find(listed, device.bus, &Device::bus);
    device.uuid = found != listed.end() ? found->uuid : "";
  }
  return left;
}

std::size_t place_in(const Collector& sensor, const Device& gpu) {
  for (const auto key : {&Device::uuid, &Device::bus}) {
    if ((gpu.*key).empty()) continue;
    if (const auto place =
            only_match(sensor.devices(), [&](const Device& one) { return one.*key == gpu.*key; }))
      return *place;
  }
  throw Failure(fmt::format("{} has no GPU with the UUID or bus address of the job's ({})", sensor.name(),
                            gpu.bus.empty() ? gpu.uuid : gpu.bus),
                name_them);
}

}  // namespace

std::vector<std::size_t> visible_gpus(const Collector& sensor, const GpuView& view,
                                      std::optional<std::size_t> count) {
  Devices visible = sensor.vendor() == Vendor::amd ? rocm_gpus(sensor, view) : cuda_gpus(sensor, view);
  if (visible.size() < count.value_or(1)) {
    throw Failure(fmt::format("a server needs {} of this machine's GPUs, and can see {}", count.value_or(1),
                              visible.size()));
  }
  visible.resize(count.value_or(visible.size()));
  if (std::ranges::any_of(visible, &Device::partitioned)) {
    throw Failure("a server's GPU is a partition of a card, and only whole cards have a power sensor",
                  fmt::format("if the job has all of each card, {}", name_them));
  }
  std::vector<std::size_t> places(visible.size());
  std::ranges::transform(visible, places.begin(), [&](const Device& gpu) { return place_in(sensor, gpu); });
  return places;
}

std::vector<std::size_t> named_gpus(const Collector& sensor, std::span<const std::string> names) {
  const Devices& devices = sensor.devices();
  std::vector<std::size_t> places;
  if (names.size() == 1 && equal_ignoring_case(names.front(), "all")) {
    places.resize(devices.size());
    std::iota(places.begin(), places.end(), 0);
    return places;
  }
  for (const std::string& name : names) {
    const std::string bus = bus_address(name);
    // A number is never the start of a UUID, though AMD's may begin with digits.
    const auto place = parse_integer(name)
                           ? only_match(devices, [&](const Device& one) { return one.id == name; })
                       : !bus.empty() ? only_match(devices, [&](const Device& one) { return one.bus == bus; })
                                      : by_uuid_start(devices, name);
    if (!place) {
      throw Failure(fmt::format("'{}' is not one of the {} GPUs that {} sees", printable(name, 60),
                                devices.size(), sensor.name()),
                    "'wattmark telemetry record --list' shows them");
    }
    if (std::ranges::count(places, *place) > 0)
      throw Failure(fmt::format("GPU {} is named twice", devices[*place].id), "name each once");
    places.push_back(*place);
  }
  return places;
}

}  // namespace wattmark::collectors
