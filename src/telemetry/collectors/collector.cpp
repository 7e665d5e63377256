#include "telemetry/collectors/collector.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <fstream>

#include "base/error.hpp"
#include "base/text.hpp"
#include "telemetry/collectors/feed.hpp"

namespace wattmark::collectors {

std::optional<std::size_t> Collector::device_with_id(std::string_view id) const {
  const auto found = std::ranges::find(devices_, id, &Device::id);
  return found == devices_.end() ? std::nullopt : std::optional<std::size_t>(found - devices_.begin());
}

void PolledCollector::run(Feed& feed) {
  while (feed.await_round()) {
    const WallTime began = wall_now();
    try {
      poll(feed);
    } catch (const Failure& failure) {
      feed.report(failure.problem());
    }
    feed.asked_all_since(began);
  }
}

std::string bus_address(std::string_view text) {
  const auto halves = split(trimmed(text), '.');
  if (halves.size() != 2) return {};
  auto parts = split(halves[0], ':');
  parts.push_back(halves[1]);
  if (parts.size() == 3) parts.insert(parts.begin(), "0");
  std::array<unsigned, 4> numbers{};
  if (parts.size() != numbers.size()) return {};
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const char* end = parts[i].data() + parts[i].size();
    const auto parsed = std::from_chars(parts[i].data(), end, numbers[i], 16);
    if (parsed.ec != std::errc() || parsed.ptr != end) return {};
  }
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", numbers[0], numbers[1], numbers[2], numbers[3]);
}

bool is_partitioned_amd_card(std::string_view bus) {
  std::string mode;
  std::ifstream(system_path(
      fmt::format("/sys/bus/pci/devices/{}.0/current_compute_partition", bus.substr(0, bus.find('.'))))) >>
      mode;
  return mode.ends_with("PX") && mode != "SPX";
}

std::string system_path(std::string_view path) {
  const char* root = std::getenv("WATTMARK_SYSTEM_ROOT");
  return fmt::format("{}{}", root != nullptr ? root : "", path);
}

}  // namespace wattmark::collectors
