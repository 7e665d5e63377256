#include "planning/selection.hpp"

#include <algorithm>

#include "base/name_glob.hpp"
#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "planning/labels.hpp"

namespace wattmark::planning {

bool Selection::admits(const records::Point& point) const {
  const records::Deployment& deployment = point.deployment;
  const records::WorkloadShape& workload = point.workload;
  return any_glob_matches(models, deployment.model) && any_glob_matches(hardware, deployment.hardware) &&
         any_glob_matches(engines, deployment.engine) && any_glob_matches(precisions, deployment.precision) &&
         any_glob_matches(cases, point.case_name) &&
         (any_glob_matches(workloads, workload.kind) || any_glob_matches(workloads, workload.source) ||
          any_glob_matches(workloads, label_of(workload)) ||
          any_glob_matches(workloads,
                           label_of(records::WorkloadShape{.isl = workload.isl, .osl = workload.osl})));
}

bool any_glob_matches(const std::vector<std::string>& globs, const std::string& name) {
  return globs.empty() || matches_a_glob(globs, name);
}

WallTime parse_day(std::string_view text) {
  if (const auto day = parse_timestamp(trimmed(text))) return *day;
  throw InputError("the date cannot be '" + printable(text, 40) + "'",
                   "give the year first, as in 2026-03-01");
}

bool by_end_of(std::optional<WallTime> date, WallTime day) {
  using std::chrono::days, std::chrono::floor;
  return date && floor<days>(*date) <= floor<days>(day);
}

bool names_run(std::string_view name, const records::Run& run) {
  return run.id == name || (name.size() >= 8 && is_named_by_hash(run) && run.id.starts_with(name));
}

}  // namespace wattmark::planning
