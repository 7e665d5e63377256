#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/random.hpp"
#include "records/point.hpp"
#include "workload/spec.hpp"

namespace wattmark::workload {

std::uint32_t draw_length(const Lengths& lengths, Random& random);

// Throws InputError. `name` is "input" or "output".
void check_lengths(const Lengths& lengths, std::string_view name);

// Records the range, since a ratio means different ranges in different tools.
void describe_lengths(const Lengths& lengths, std::string_view name, records::WorkloadShape& shape);

std::uint32_t median_length(std::vector<std::uint32_t> lengths);

// A sum of lengths, held to what a Turn can carry.
std::uint32_t held_tokens(std::uint64_t tokens);

}  // namespace wattmark::workload
