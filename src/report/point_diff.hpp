#pragma once

#include <string>
#include <vector>

#include "store/stored_point.hpp"

namespace wattmark::report {

// What differs between two points, and by how much the figures moved from the baseline's.
//   point_id, baseline_id
//   not_comparable[]   codes of what makes the figures answer different questions; empty if they compare
//   sections[]         {section, recorded, changes[]{name, baseline, value}}, of "flags", "image", "driver",
//                      "deployment", "workload", "load" and "source". A value that one side lacks is null.
//   figures[]          {key, baseline, value, change_pct, better}, for those that either point has
json::object diff_json(const store::StoredPoint& baseline, const store::StoredPoint& point);

// Its `not_comparable` and its `sections`.
std::vector<std::string> obstacles_to_comparing(const records::Point& a, const records::Point& b);
json::array setup_differences(const records::Point& baseline, const records::Point& point);

}  // namespace wattmark::report
