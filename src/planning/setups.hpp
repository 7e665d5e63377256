#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "planning/series.hpp"

namespace wattmark::planning {

// One deployment at one load level, with every time that it was measured. A chart shows the newest of those;
// a purchase must answer to them all.
struct Setup {
  const Series* series = nullptr;
  std::size_t deployment = 0;                    // Shared by the setups that differ only in their load.
  const store::StoredPoint* point = nullptr;     // The one that stands. It is valid if any repeat is.
  std::vector<const store::StoredPoint*> valid;  // Oldest first, without a search's short probes.
  // A repeat that was invalid with failed requests, in the same run as `point` or after it.
  const store::StoredPoint* failed = nullptr;
};

bool warns_of(const records::Point& point, std::string_view code);

// Own points repeat each other through all the runs that the selection admits; imported ones within a run or,
// if each file is a run, within a day. `study` is one of prepare(points, selection).
std::vector<Setup> setups_of(Points points, const Study& study, const Selection& selection);

}  // namespace wattmark::planning
