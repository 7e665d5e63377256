#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "planning/places.hpp"
#include "report/repeats.hpp"
#include "report/track.hpp"
#include "store/stored_point.hpp"

namespace wattmark::report {

struct TrackedPoint : TrackEntry {
  const store::StoredPoint* point = nullptr;
  const store::StoredPoint* previous = nullptr;  // What it was judged against.
  Repeats repeats;  // All that its run measured of this configuration. `point` is the middle one.
};
using PointTrack = std::vector<TrackedPoint>;

// Equal for the points of one deployment, workload and load level. A named case keeps its track when its
// flags or image change, since that is how regressions come about.
std::string track_name(const records::Point& point);

// Imported points that record no hardware may come from any machine, so one is no yardstick for another.
bool is_of_unknown_machine(const records::Point& point);

// By model and then load, with one entry for each run. Router cells and a search's scouts are left out.
std::vector<PointTrack> point_tracks(std::span<const store::StoredPoint> points);

// The same keys, whatever format the point came from.
json::object to_json(const TrackedPoint& tracked);

// For each of `places`, those of them that keep it off a frontier. The frontier of any selection is then the
// points whose betters are all left out.
std::map<store::PointId, std::vector<store::PointId>> outdone_by(planning::Points points,
                                                                 const planning::Places& places);

}  // namespace wattmark::report
