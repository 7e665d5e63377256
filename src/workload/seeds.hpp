#pragma once

#include <cstdint>

// Names for the independent random streams under one seed. Changing a value changes every prompt.
namespace wattmark::workload::stream {

constexpr std::uint64_t conversation = 101;
constexpr std::uint64_t shared_prefix = 102;
constexpr std::uint64_t pass = 103;
constexpr std::uint64_t block = 104;
constexpr std::uint64_t marker = 105;
constexpr std::uint64_t tail = 106;
constexpr std::uint64_t lane_start = 107;

}  // namespace wattmark::workload::stream
