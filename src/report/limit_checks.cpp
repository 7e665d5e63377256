#include "report/limit_checks.hpp"

#include <fmt/core.h>

#include "base/json_absent.hpp"

namespace wattmark::report {

std::vector<planning::LimitCheck> checks_of(std::span<const Slo> slos, const json::value& figures) {
  std::vector<planning::LimitCheck> checks;
  checks.reserve(slos.size());
  for (const Slo& slo : slos)
    checks.push_back({slo.text(), slo.limit, slo.at_most, slo.figure_in(figures), slo.holds(figures)});
  return checks;
}

std::string failed_repeat_text(const store::StoredPoint& failed) {
  return fmt::format("{} requests failed in its repeat, point {}", failed.summary.requests.failed, failed.id);
}

json::array checks_json(std::span<const planning::LimitCheck> checks) {
  json::array list;
  for (const planning::LimitCheck& check : checks) {
    list.emplace_back(json::object{{"limit", check.text},
                                   {"value", or_null(check.value)},
                                   {"holds", check.holds},
                                   {"point_id", check.point_id}});
  }
  return list;
}

}  // namespace wattmark::report
