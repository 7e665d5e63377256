#pragma once

#include <optional>

#include "sweep/search/planner.hpp"

// What a search does about probes that say nothing of the limits.
namespace wattmark::sweep::search {

// Ends the search if the server is gone, or tries the last probe again. Empty if neither is called for.
std::optional<Decision> after_obstacle(const Goal& goal, Probes probes);

// A load that could not be measured bars all above it, but the limit may lie below. Gives the step itself,
// a lighter one, or the end with that load's cause.
Decision keep_below_obstacles(const Goal& goal, Probes probes, const Step& step);

}  // namespace wattmark::sweep::search
