#pragma once

#include <span>
#include <vector>

#include "matrix/pool.hpp"

namespace wattmark::matrix {

// In the order of the words that name them.
enum class Layout { multi_node, single_node, prefill_single_node, decode_single_node, packed_nodes };
Layout read_layout(const Block& settings);

// A phase after the benchmark takes other ports, so that it never waits for the last one's to close.
constexpr std::uint32_t port_offset(PhaseKind phase) {
  return phase == PhaseKind::benchmark ? 0 : 1000;
}

// Gives each worker its node, GPUs, ports and what its engine needs to know of them. Faults are deferred.
std::vector<Role> place_workers(std::span<const Pool> pools, Layout layout, PhaseKind phase,
                                const Case& resolved, Reading& reading);

// `given` or else `usual`, raised by `offset` unless the command has it built in.
Port port_of(std::optional<std::uint16_t> given, std::uint32_t usual, std::uint32_t offset, bool built_in);

// That no two roles of a node have one port.
void check_ports(std::span<const Role> roles, const Case& resolved, Reading& reading);

}  // namespace wattmark::matrix
