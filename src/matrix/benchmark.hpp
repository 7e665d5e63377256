#pragma once

#include "matrix/block.hpp"
#include "matrix/case.hpp"
#include "matrix/overrides.hpp"

namespace wattmark::matrix {

// Reads what a case sends: its lengths, concurrency and `benchmark` block. Fills the plan, levels and seed.
void read_benchmark(const Block& settings, const Overrides& overrides, Case& resolved);

}  // namespace wattmark::matrix
