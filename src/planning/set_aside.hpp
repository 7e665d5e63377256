#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "planning/series.hpp"

namespace wattmark::planning {

// The points of a series' line that are not among its rows.
struct SetAside {
  std::vector<const store::StoredPoint*> invalid;
  std::size_t superseded_points = 0;
  std::vector<std::pair<const store::StoredPoint*, store::PointId>> superseded;  // With what stands instead.
};

// With a series for each run, the lists grow as the square of the runs.
enum class Superseded : std::uint8_t { counted, listed };

// One for each series. `group` has all the study's points, oldest first.
std::vector<SetAside> set_aside(Points points, const Places& group, const Study& study,
                                const Selection& selection, Superseded superseded);

}  // namespace wattmark::planning
