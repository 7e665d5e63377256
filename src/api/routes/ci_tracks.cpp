#include "api/routes/ci_tracks.hpp"

namespace wattmark::api {

Tracks::Tracks(Results& results) : points(report::point_tracks(results.points())) {
  std::vector<records::NamedFigure> figures;
  if (const store::Store* store = results.store()) figures = store::figures(*store);
  scores = report::score_tracks(results.evaluations(), figures);
  cells = report::router_tracks(results.points(), figures);

  const auto platform_of = [&](const records::Deployment& deployment) -> Platform& {
    return platforms.try_emplace(platform_id(deployment), Platform{deployment.hardware, deployment.simulated})
        .first->second;
  };
  for (const report::PointTrack& track : points)
    platform_of(track.back().point->deployment).points.push_back(&track);
  for (const report::ScoreTrack& track : scores)
    platform_of(track.back().evaluation->deployment).scores.push_back(&track);
}

const Tracks& tracks_of(Results& results) {
  return results.kept("Tracks", [&] { return Tracks(results); });
}

std::vector<report::Result> measured_on(const report::PointTrack& track) {
  std::vector<report::Result> measured;
  for (const report::TrackedPoint& one : track) {
    for (const store::StoredPoint* point : one.repeats) measured.push_back(report::result_of(*point));
  }
  return measured;
}

std::vector<report::Result> measured_on(const report::ScoreTrack& track) {
  std::vector<report::Result> measured;
  measured.reserve(track.size());
  for (const report::TrackedScore& one : track) measured.push_back(report::result_of(*one.evaluation));
  return measured;
}

std::vector<report::Result> measured_on(const report::CellTrack& track) {
  std::vector<report::Result> measured;
  for (const report::TrackedCell& cell : track) {
    if (cell.repeats.empty()) measured.push_back(report::result_of(cell));
    for (const report::TrackedCell& repeat : cell.repeats) measured.push_back(report::result_of(repeat));
  }
  return measured;
}

report::Shifts shifts_among(const std::vector<report::Result>& results) {
  report::ResultList list;
  list.reserve(results.size());
  for (const report::Result& result : results) list.push_back(&result);
  return report::find_shifts(std::move(list), {});
}

std::string platform_id(const records::Deployment& deployment) {
  return (deployment.hardware.empty() ? "unknown" : deployment.hardware) +
         (deployment.simulated ? "-simulated" : "");
}

}  // namespace wattmark::api
