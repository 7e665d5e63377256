#include "store/rival_points.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "records/point_key.hpp"
#include "store/point_rows.hpp"
#include "store/rows.hpp"

namespace wattmark::store {

std::vector<StoredPoint> rival_points(const Store& store, const std::string& run_id,
                                      std::span<const records::Point> coming) {
  const std::string seen = attempts_seen(Attempts::highest, "points", "later.summary IS NOT NULL");
  std::vector<StoredPoint> points =
      select_points(store.database(), seen + " AND t.run_id = ?", {std::string_view(run_id)});
  // An imported point's key opens with its model and hardware.
  std::set<std::string> openings;
  const auto add_opening = [&](const records::Point& point) {
    records::Point bare;
    bare.deployment.model = point.deployment.model;
    bare.deployment.hardware = point.deployment.hardware;
    openings.insert(records::point_key(bare));
  };
  std::ranges::for_each(points, add_opening);
  std::ranges::for_each(coming, add_opening);
  for (const std::string& opening : openings) {
    const std::string condition = fmt::format(
        "{} AND t.id IN (SELECT id FROM points WHERE substr(point_key, 1, {}) = ?)", seen, opening.size());
    std::ranges::move(select_points(store.database(), condition, {std::string_view(opening)}),
                      std::back_inserter(points));
  }
  return points;
}

}  // namespace wattmark::store
