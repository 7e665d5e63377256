#pragma once

#include <vector>

#include "store/telemetry.hpp"

namespace wattmark::store {

// Every sample of each series that is linked to the point.
inline std::vector<records::TelemetryLog> read_series_of_point(const Store& store, PointId point) {
  std::vector<records::TelemetryLog> logs;
  for (const StoredSeries& series : series_of_point(store, point)) {
    if (auto log = read_series(store, series.id)) logs.push_back(std::move(*log));
  }
  return logs;
}

}  // namespace wattmark::store
