#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "records/evaluation.hpp"
#include "report/measures.hpp"
#include "report/router_cells.hpp"
#include "report/track.hpp"
#include "store/stored_point.hpp"

namespace wattmark::report {

// A cell of the router benchmark: one that was measured here, or a history's figures of one name.
struct TrackedCell : TrackEntry {
  std::string name, policy;
  std::optional<store::PointId> point_id;  // Empty if it was imported.
  std::optional<std::int64_t> prefill_workers, decode_workers, concurrency;
  std::optional<double> duration_s, completed, failed;
  std::optional<double> requests_per_s, mean_ms, p99_ms, p999_ms;
  std::vector<TrackedCell>
      repeats;  // If its run measured it several times, all of them. This is the middle one.

  // "1P1D", or its case if the workers are unknown.
  std::string topology() const;
  // Under the keys that a point's figures have.
  KeyedFigures figures() const;
};
using CellTrack = std::vector<TrackedCell>;

bool is_cell_figure(const records::NamedFigure& figure);
// Each alone and unjudged, those of unofficial runs too.
std::vector<TrackedCell> imported_cells(std::span<const records::NamedFigure> figures);
TrackedCell own_cell(const Cell& cell);

// One for each name, by topology and concurrency. Own and imported cells stay apart, as their machines
// differ.
std::vector<CellTrack> router_tracks(std::span<const store::StoredPoint> points,
                                     std::span<const records::NamedFigure> figures);

json::object to_json(const TrackedCell& cell);

}  // namespace wattmark::report
