#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "planning/places.hpp"

// Which of a curve's points still stand after later runs.
namespace wattmark::planning {

// From the place of each point that no longer stands, to that of a point that stands in its stead.
using Successors = std::map<std::size_t, std::size_t>;

// "scout", "trial" or "curve" if a search measured it, else empty. A scout is a short run that only aims the
// search, so it is no repeat of anything.
std::string_view search_role(const records::Point& point);

// Of own points of one load level, given oldest first: those of each run, by when the run last measured it.
// A point that names no run, and a scout, is alone.
std::vector<Places> repeats_by_run(Points points, const Places& level);

// The one that stands for the repeats of a run: the valid one in the middle or, of two, the slower. Neither
// the best nor the last would do, since a plan would then rest on luck. If none is valid, the last.
std::size_t middle_repeat(Points points, const Places& repeats);

// Of own points, given oldest first: at each load level the middle repeat of the newest valid run stands.
Successors superseded_repeats(Points points, const Places& curve);

// The runs of one imported curve. Each replaces the curve whole, unless it is append-only and has the image
// of the one before, or has no valid point.
class History {
 public:
  // What one run gave. Files that hold one point each and name no run are taken together, by their day.
  struct Edition {
    std::optional<WallTime> date;
    Places places;
  };

  History(Points points, const Places& curve);

  // Those with a valid point, by date and then run id. One without a date is the oldest.
  const std::vector<Edition>& editions() const { return editions_; }
  // The curve as that edition left it, invalid points included.
  Places standing_after(std::size_t edition) const;
  // As the newest edition left it.
  Successors superseded() const;

 private:
  bool extends(std::size_t edition) const;

  Points points_;
  std::vector<Edition> editions_;
};

}  // namespace wattmark::planning
