#pragma once

#include <map>
#include <string>
#include <vector>

#include "api/route.hpp"
#include "report/compare/shifts.hpp"
#include "report/point_tracks.hpp"
#include "report/router_tracks.hpp"
#include "report/score_tracks.hpp"

namespace wattmark::api {

// Every history in the store. Tracks point into it, so it stays where it is made.
struct Tracks {
  // What one kind of hardware ran. Simulated hardware is a kind of its own.
  struct Platform {
    std::string hardware;
    bool simulated = false;
    std::vector<const report::PointTrack*> points;
    std::vector<const report::ScoreTrack*> scores;
  };

  explicit Tracks(Results& results);
  Tracks(const Tracks&) = delete;
  Tracks& operator=(const Tracks&) = delete;

  std::vector<report::PointTrack> points;
  std::vector<report::ScoreTrack> scores;
  std::vector<report::CellTrack> cells;
  std::map<std::string, Platform> platforms;  // By platform_id().
};

const Tracks& tracks_of(Results& results);

// A track as a comparison sees it, with every repeat.
std::vector<report::Result> measured_on(const report::PointTrack& track);
std::vector<report::Result> measured_on(const report::ScoreTrack& track);
std::vector<report::Result> measured_on(const report::CellTrack& track);
// What `wattmark compare history` finds among these. It refers to them.
report::Shifts shifts_among(const std::vector<report::Result>& results);

// "h200", "h200-simulated" or "unknown".
std::string platform_id(const records::Deployment& deployment);

// The first screen's routes.
Routes overview_routes();

}  // namespace wattmark::api
