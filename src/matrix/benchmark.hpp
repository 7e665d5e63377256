#pragma once

#include "matrix/block.hpp"
#include "matrix/case.hpp"

namespace wattmark::matrix {

constexpr std::size_t max_points = 100'000;

// Reads what a case sends: its lengths, concurrency and `benchmark` block. Fills the plan, levels and seed.
void read_benchmark(const Block& settings, Case& resolved);

}  // namespace wattmark::matrix
