// Power logs, and the store's blocks of samples.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <set>

#include "store/compression.hpp"
#include "store/sample_codec.hpp"
#include "target.hpp"
#include "telemetry/digest.hpp"

namespace wattmark::fuzz {
namespace {

void check_codec(const records::DeviceLog& device) {
  records::DeviceLog back;
  for (const auto& [name, values] : device.readings) back.readings[name];
  require(store::decode_block(store::encode_block(device, 0), back) && back.times == device.times,
          "stored times come back");
  const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
  for (const auto& [name, values] : device.readings)
    require(std::ranges::equal(values, back.readings[name], {}, bits, bits), "every stored bit comes back");
}

void check_device(const records::DeviceLog& device) {
  require(std::ranges::adjacent_find(device.times, std::greater_equal()) == device.times.end(), "times rise");
  const std::size_t samples = store::sample_count(device);
  require(device.times.empty() || device.times.size() == samples, "each sample has a time");
  for (const auto& [name, values] : device.readings) {
    require(values.size() == samples, "each sample has each reading");
    for (const double value : values) {
      require(!std::isinf(value), "no reading is infinite");
      require(name != records::reading::power_w || !(value < 0), "no power is negative");
    }
  }
}

std::string digest_text(const telemetry::Digest& digest) {
  std::string text = fmt::format("{} skipped", digest.skipped_rows);
  for (const telemetry::DeviceDigest& device : digest.devices) {
    // Sums of readings near the largest double overflow. They are shown as absent, and make a window invalid.
    if (std::ranges::any_of(device.readings,
                            [](const auto& it) { return std::max(it.second.max, -it.second.min) > 1e100; }))
      continue;
    const double energy_j = device.energy_j.value_or(0);
    require(std::isfinite(energy_j) && energy_j >= 0, "energy is a number, and not negative");
    text += fmt::format("\n{}: {} samples, {:.5g} J", device.id, device.samples, energy_j);
    for (const auto& [name, it] : device.readings) {
      require(std::isfinite(it.mean) && std::isfinite(it.stddev), "a mean and a deviation are numbers");
      text += fmt::format(", {} {} {} {} {}", name, it.samples, it.min, it.median, it.max);
    }
  }
  return text;
}

void fuzz_power_log(std::string_view input) {
  telemetry::detect_content(input);
  const std::string digested = outcome_of([&] {
    const records::TelemetryLog log = telemetry::read_log("log.csv", input);
    std::set<std::string> ids;
    for (const records::DeviceLog& device : log.devices) {
      require(ids.insert(device.kind + " " + device.id).second, "devices have different ids");
      check_device(device);
    }
    return digest_text(telemetry::digest(log));
  });
  const std::vector<std::string> savings = other_savings(input);
  const MemoryFile file(savings.empty() ? input : savings[input.size() % 2]);
  require_same(outcome_of([&] { return digest_text(telemetry::digest_file(file.path())); }), digested,
               "a streamed digest is that of the samples, however the file was saved");
}

// The input serves as a block's contents, and as samples.
void fuzz_sample_codec(std::string_view input) {
  records::DeviceLog decoded{.readings = {{"a", {}}}};
  if (store::decode_block(store::compress({&input, 1}), decoded) && store::sample_count(decoded) < 1000)
    check_codec(decoded);

  records::DeviceLog device;
  for (; input.size() >= 8; input.remove_prefix(8)) {
    std::int64_t word = 0;
    std::memcpy(&word, input.data(), sizeof word);
    device.times.emplace_back(Duration(word));
    device.readings["bits"].push_back(std::bit_cast<double>(word));
    device.readings["decimals"].push_back(static_cast<double>(word >> (word & 63)) / 100);
  }
  check_codec(device);
}

const Registered power_log_target("power_log", fuzz_power_log);
const Registered sample_codec_target("sample_codec", fuzz_sample_codec);

}  // namespace
}  // namespace wattmark::fuzz
