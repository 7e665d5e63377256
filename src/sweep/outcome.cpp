#include "sweep/outcome.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/json_fields.hpp"
#include "base/text.hpp"
#include "report/report.hpp"

namespace wattmark::sweep {

BOOST_DESCRIBE_ENUM(CaseStatus, done, failed, interrupted, not_started)

namespace {

std::set<store::PointId> point_ids_of(std::span<const CaseResult> results) {
  std::set<store::PointId> ids;
  for (const CaseResult& result : results) ids.insert(result.point_ids.begin(), result.point_ids.end());
  return ids;
}

json::value result_json(const CaseResult& result) {
  const auto if_any = [](const std::string& text) {
    return text.empty() ? json::value(nullptr) : json::value(text);
  };
  return json::object{{"name", result.resolved->name},
                      {"model", result.resolved->model},
                      {"suite", result.resolved->suite},
                      {"status", fields_to_json(result.status)},
                      {"error", if_any(result.error)},
                      {"log", if_any(result.log_path)},
                      {"point_ids", fields_to_json(result.point_ids)}};
}

}  // namespace

bool all_done(std::span<const CaseResult> results) {
  return std::ranges::all_of(results,
                             [](const CaseResult& result) { return result.status == CaseStatus::done; });
}

std::string result_text(std::span<const CaseResult> results, const store::Store& store, bool as_json) {
  std::vector<store::StoredPoint> points;
  for (const store::PointId id : point_ids_of(results)) points.push_back(store.point(id).value());
  if (!as_json)
    return points.empty() ? ""
                          : report::render(report::make_report(std::move(points)), report::Format::table);

  json::object document = report::to_json(report::make_report(std::move(points)));
  std::ranges::transform(results, std::back_inserter(document["cases"].emplace_array()), result_json);
  return pretty_json(document);
}

std::string closing_text(std::span<const CaseResult> results, const std::string& db) {
  std::string text = "\n";
  std::size_t unfinished = 0;
  for (const CaseResult& result : results) {
    if (result.status == CaseStatus::failed) {
      text += fmt::format("Failed: {}: {}\n", printable(result.resolved->name), printable(result.error));
    } else if (result.status != CaseStatus::done) {
      ++unfinished;
    }
  }
  if (unfinished > 0)
    text += fmt::format("Interrupted: {} of {} cases did not finish.\n", unfinished, results.size());
  if (point_ids_of(results).empty()) return text;
  if (!all_done(results)) text += "Add --resume to run only the points that have no valid result.\n";
  return text + fmt::format("The results are in {}. For the chart, run: wattmark serve{}\n", printable(db),
                            db == store::default_location ? "" : " --db " + printable(db));
}

}  // namespace wattmark::sweep
