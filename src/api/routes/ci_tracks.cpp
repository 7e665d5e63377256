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

std::string platform_id(const records::Deployment& deployment) {
  return (deployment.hardware.empty() ? "unknown" : deployment.hardware) +
         (deployment.simulated ? "-simulated" : "");
}

}  // namespace wattmark::api
