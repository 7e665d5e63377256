#include "planning/housing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "base/text.hpp"

namespace wattmark::planning {
namespace {

constexpr double quotient_slack = 1e-13;
constexpr double most_countable = 1e18;

std::uint64_t divided_up(std::uint64_t count, std::uint64_t each) {
  return (count + each - 1) / each;
}

// "Vera Rubin NVL72" has 72. An "H200 NVL" is a card, and an "NVL4" a board.
std::optional<std::uint32_t> rack_size_in(std::string_view name) {
  const std::size_t mark = name.rfind("NVL");
  const auto size = mark == std::string_view::npos ? std::nullopt : parse_integer(name.substr(mark + 3));
  return size >= 36 && size <= 10'000 ? std::optional(static_cast<std::uint32_t>(*size)) : std::nullopt;
}

}  // namespace

Housing housing_of(std::string_view hardware, const records::Catalog& catalog,
                   std::optional<std::uint32_t> gpus_per_rack) {
  const records::PowerModel& model = catalog.power_model;
  const std::string key = lowered(hardware);
  if (const auto rack = model.racks.find(key); rack != model.racks.end()) {
    const records::RackProfile& profile = rack->second;
    return {profile.gpus_per_unit, profile.gpus_per_unit * profile.compute_trays, RackSize::profile, true};
  }
  Housing housing;
  const records::Hardware* listed = catalog.find(key);
  if (const auto chassis = model.chassis.find(key); chassis != model.chassis.end()) {
    const std::uint32_t per_host = chassis->second.gpus_per_unit;
    housing = {per_host, per_host * assumed_chassis_per_rack, RackSize::assumed};
  } else if (const auto named = rack_size_in(listed != nullptr ? std::string_view(listed->name) : "")) {
    housing = {std::nullopt, named, RackSize::name, true};
  }
  if (!gpus_per_rack) return housing;
  if (const std::uint32_t per_host = housing.gpus_per_host.value_or(1); *gpus_per_rack % per_host != 0) {
    throw InputError(fmt::format("a rack of {} cannot hold {} GPUs", printable(key, 60), *gpus_per_rack),
                     fmt::format("give a multiple of {}, the GPUs of one chassis", per_host));
  }
  housing.gpus_per_rack = gpus_per_rack;
  housing.origin = RackSize::user;
  return housing;
}

Housed house(std::uint64_t replicas, std::uint32_t gpus_each, const Housing& housing, Lot lot) {
  if (lot == Lot::usual) lot = housing.rack_scale ? Lot::rack : Lot::host;
  if (lot == Lot::rack && !housing.gpus_per_rack) lot = Lot::host;
  if (lot == Lot::host && !housing.gpus_per_host) lot = Lot::gpu;

  // A berth is the fewest hosts that hold whole replicas.
  const std::uint64_t per_host = housing.gpus_per_host.value_or(1);
  const std::uint64_t hosts_per_berth = divided_up(gpus_each, per_host);
  const std::uint64_t replicas_per_berth = std::max<std::uint64_t>(1, per_host / gpus_each);
  std::uint64_t berths = divided_up(replicas, replicas_per_berth), hosts = berths * hosts_per_berth;

  Housed housed{.lot = lot, .gpus_in_use = replicas * gpus_each};
  if (housing.gpus_per_rack) {
    const std::uint64_t per_rack = *housing.gpus_per_rack / per_host;
    std::uint64_t racks = divided_up(hosts, per_rack), room = racks * per_rack / hosts_per_berth;
    if (housing.rack_scale && hosts_per_berth <= per_rack) {
      racks = divided_up(berths, per_rack / hosts_per_berth);
      room = racks * (per_rack / hosts_per_berth);
    } else if (housing.rack_scale) {
      racks = berths * divided_up(hosts_per_berth, per_rack);
      room = berths;
    }
    housed.racks = racks;
    if (lot == Lot::rack) {
      berths = room;
      hosts = racks * per_rack;
    }
  }
  if (housing.gpus_per_host) housed.hosts = hosts;
  housed.gpus = lot == Lot::gpu ? housed.gpus_in_use : hosts * per_host;
  housed.spare_replicas = lot == Lot::gpu ? 0 : berths * replicas_per_berth - replicas;
  return housed;
}

std::uint64_t whole_within(double room, double each) {
  return static_cast<std::uint64_t>(std::min(most_countable, std::floor(room / each * (1 + quotient_slack))));
}

std::uint64_t whole_to_cover(double need, double each) {
  const double count = std::ceil(need / each * (1 - quotient_slack));
  return static_cast<std::uint64_t>(std::clamp(count, 1.0, most_countable));
}

}  // namespace wattmark::planning
