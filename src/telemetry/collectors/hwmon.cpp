#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "telemetry/collectors/collector.hpp"
#include "telemetry/collectors/feed.hpp"

namespace wattmark::collectors {
namespace {

// Each is followed by its socket's number. A module holds its socket, and a socket its cores.
constexpr std::array<std::pair<std::string_view, const char*>, 4> grace_meters{{
    {"Module Power Socket ", "module"},
    {"Grace Power Socket ", "grace_socket"},
    {"TH500 Power Socket ", "grace_socket"},  // The same meter, in other firmware.
    {"CPU Power Socket ", "dcgm_cpu_rail"},
}};

std::string attribute_at(const std::filesystem::path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return std::string(trimmed(line));
}

class Hwmon final : public PolledCollector {
 public:
  Hwmon() {
    // hwmon's numbers change from one boot to the next, so only names count.
    std::map<std::pair<std::string, std::int64_t>, std::filesystem::path> found;
    const std::string root = system_path("/sys/class/hwmon");
    std::error_code absent;
    for (std::filesystem::directory_iterator chip(root, absent), end; chip != end; chip.increment(absent)) {
      for (const std::filesystem::path& folder : {chip->path(), chip->path() / "device"}) {
        const std::string label = attribute_at(folder / "power1_oem_info");
        for (const auto& [start, kind] : grace_meters) {
          const auto socket =
              label.starts_with(start) ? parse_integer(label.substr(start.size())) : std::nullopt;
          if (socket) found.emplace(std::pair(kind, *socket), folder / "power1_average");
        }
      }
    }
    if (found.empty()) throw Failure("no Grace power meter is under " + printable(root));
    for (const auto& [meter, file] : found) {
      devices_.push_back({.id = fmt::format("{}/{}", meter.first, meter.second), .kind = meter.first});
      files_.push_back(file);
    }
  }

  std::string name() const override { return "hwmon"; }

 private:
  void poll(Feed& feed) override {
    for (std::size_t device = 0; device < files_.size(); ++device) {
      const auto microwatts = parse_double(attribute_at(files_[device]));
      Sample sample{.device = device, .at = wall_now(), .power_field = "power1_average"};
      if (microwatts) sample.values[power] = *microwatts / 1e6;
      if (!microwatts) feed.report(printable(files_[device].string()) + " gave no number");
      feed.add(sample);
    }
  }

  std::vector<std::filesystem::path> files_;
};

}  // namespace

std::shared_ptr<Collector> open_hwmon() {
  return std::make_shared<Hwmon>();
}

}  // namespace wattmark::collectors
