#pragma once

#include <optional>
#include <vector>

#include "sweep/search/planner.hpp"

// Tracing throughput against speed per user, with few points.
namespace wattmark::sweep::search {

// Of a closed loop with no limit: scouts until more load gives no more throughput. `best` is that load.
Decision climb_to_saturation(const Goal& goal, Probes probes);

// The latest full probe at each load up to `top` whose queue did not grow, from the lightest.
std::vector<const Probe*> curve_of(Probes probes, double top);

// First the ends, then the middle of the stretch where the curve is least certain. Empty when none is wider
// than the precision, or the points are used up.
std::optional<Step> next_on_frontier(const Goal& goal, Probes probes, double top);

}  // namespace wattmark::sweep::search
