#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace wattmark::planning {

enum class Better { higher, lower };

struct Candidate {
  std::optional<double> x, y;
};

// The places in `candidates` of those that no other matches on both axes and beats on one, by rising x.
// One that lacks a finite value is dropped, and the first of exact duplicates stands for them all.
std::vector<std::size_t> pareto_frontier(std::span<const Candidate> candidates, Better x = Better::higher,
                                         Better y = Better::higher);

}  // namespace wattmark::planning
