#pragma once

#include <span>
#include <string>
#include <vector>

#include "planning/sizing.hpp"
#include "report/slo.hpp"

// Limits on repeated points, as a sizing and a ranking both judge them.
namespace wattmark::report {

// `figures` is a point_json().
std::vector<planning::LimitCheck> checks_of(std::span<const Slo> slos, const json::value& figures);

// "2 requests failed in its repeat, point 7"
std::string failed_repeat_text(const store::StoredPoint& failed);

// [{limit, value, holds, point_id}]
json::array checks_json(std::span<const planning::LimitCheck> checks);

}  // namespace wattmark::report
