#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "records/hardware.hpp"

// GPUs come in whole hosts, and hosts in whole racks.
namespace wattmark::planning {

// Ours: no source gives a rack of chassis.
constexpr std::uint32_t assumed_chassis_per_rack = 4;

// The least that can be paid for. `usual` is the rack for an NVL72, else the host.
enum class Lot : std::uint8_t { usual, gpu, host, rack };
// Who says how many GPUs a rack holds.
enum class RackSize : std::uint8_t { unknown, profile, name, user, assumed };

constexpr auto words_of(Lot) {
  return std::to_array<std::string_view>({"usual", "gpu", "host", "rack"});
}
constexpr auto words_of(RackSize) {
  return std::to_array<std::string_view>({"unknown", "profile", "name", "user", "assumed"});
}

struct Housing {
  std::optional<std::uint32_t> gpus_per_host, gpus_per_rack;
  RackSize origin = RackSize::unknown;
  bool rack_scale = false;  // The rack is one NVLink domain, which a replica must not straddle.
};

// `gpus_per_rack` is the user's, for hardware with no rack profile. Throws InputError if that is no whole
// number of hosts.
Housing housing_of(std::string_view hardware, const records::Catalog& catalog,
                   std::optional<std::uint32_t> gpus_per_rack);

struct Housed {
  Lot lot = Lot::gpu;                         // As far as the hardware's sizes are known.
  std::uint64_t gpus_in_use = 0, gpus = 0;    // The second are paid for.
  std::optional<std::uint64_t> hosts, racks;  // That hold those.
  std::uint64_t spare_replicas = 0;           // That would fit in what is paid for.
};

// Small replicas share a host, but none straddles two. A larger one has whole hosts to itself.
Housed house(std::uint64_t replicas, std::uint32_t gpus_each, const Housing& housing, Lot lot);

// Quotients that are whole but for the last bits of a double count as whole.
std::uint64_t whole_within(double room, double each);
std::uint64_t whole_to_cover(double need, double each);

}  // namespace wattmark::planning
