#include "report/track.hpp"

#include "base/json_absent.hpp"
#include "report/benchmark_action.hpp"
#include "report/point_view.hpp"
#include "report/router_cells.hpp"

namespace wattmark::report {
namespace {

// A workflow run's address names its repository.
std::string commit_url_of(const records::Run& run) {
  const std::size_t repository_end = run.url.find("/actions/runs/");
  if (repository_end == std::string::npos || run.commit.empty() ||
      run.commit.find_first_not_of("0123456789abcdef") != std::string::npos)
    return {};
  return run.url.substr(0, repository_end) + "/commit/" + run.commit;
}

}  // namespace

json::object entry_json(const TrackEntry& entry) {
  json::object out;
  out["date"] = text_or_null(entry.date ? iso_utc(*entry.date) : "");
  out["commit"] = text_or_null(entry.run.commit);
  out["commit_url"] = text_or_null(commit_url_of(entry.run));
  out["run_id"] = text_or_null(entry.run.id);
  out["run_url"] = text_or_null(entry.run.url);
  out["valid"] = entry.valid;
  out["last_of_day"] = entry.last_of_day;
  out["copies"] = entry.copies;
  return out;
}

records::Run run_with_origin(const records::Point& point) {
  records::Run run = point.run;
  run.commit = case_field(point, "commit").value_or(run.commit);
  run.url = run_url_of(point);
  return run;
}

}  // namespace wattmark::report
