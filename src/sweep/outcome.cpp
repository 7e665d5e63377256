#include "sweep/outcome.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/descriptor.hpp"
#include "base/json_fields.hpp"
#include "base/text.hpp"
#include "report/job_summary.hpp"
#include "report/report.hpp"
#include "sweep/accuracy_record.hpp"

namespace wattmark::sweep {

namespace {

std::set<store::PointId> point_ids_of(std::span<const CaseResult> results) {
  std::set<store::PointId> ids;
  for (const CaseResult& result : results) ids.insert(result.point_ids.begin(), result.point_ids.end());
  return ids;
}

std::vector<store::StoredPoint> points_of(std::span<const CaseResult> results, const store::Store& store) {
  std::vector<store::StoredPoint> points;
  for (const store::PointId id : point_ids_of(results)) points.push_back(store.point(id).value());
  return points;
}

json::value accuracy_json(const matrix::Case& resolved) {
  if (!resolved.accuracy) return nullptr;
  return json::object{
      {"task", name_of(resolved.phases.back().kind)}, {"score", nullptr}, {"note", no_score_note(resolved)}};
}

json::value result_json(const CaseResult& result) {
  const auto if_any = [](const std::string& text) {
    return text.empty() ? json::value(nullptr) : json::value(text);
  };
  return json::object{{"name", result.resolved->name},
                      {"model", result.resolved->model},
                      {"suite", result.resolved->suite},
                      {"status", name_of(result.status)},
                      {"error", if_any(result.error)},
                      {"log", if_any(result.log_path)},
                      {"slurm_job", if_any(result.slurm_job)},
                      {"accuracy", accuracy_json(*result.resolved)},
                      {"point_ids", fields_to_json(result.point_ids)}};
}

}  // namespace

bool all_done(std::span<const CaseResult> results) {
  return std::ranges::all_of(results,
                             [](const CaseResult& result) { return result.status == CaseStatus::done; });
}

std::string result_text(std::span<const CaseResult> results, const store::Store& store, bool as_json) {
  std::vector<store::StoredPoint> points = points_of(results, store);
  if (!as_json)
    return points.empty() ? ""
                          : report::render(report::make_report(std::move(points)), report::Format::table);

  json::object document = report::to_json(report::make_report(std::move(points)));
  std::ranges::transform(results, std::back_inserter(document["cases"].emplace_array()), result_json);
  return pretty_json(document);
}

void append_job_summary(std::span<const CaseResult> results, const store::Store& store,
                        const std::string& path) {
  std::vector<report::CaseLog> cases;
  for (const CaseResult& result : results) {
    const matrix::Case& resolved = *result.resolved;
    report::CaseLog& log = cases.emplace_back(report::CaseLog{.model = resolved.model,
                                                              .name = resolved.name,
                                                              .status = name_of(result.status),
                                                              .slurm_job = result.slurm_job,
                                                              .log_path = result.log_path,
                                                              .note = result.error});
    if (log.note.empty() && resolved.accuracy) log.note = no_score_note(resolved);
    for (const matrix::Level& level : resolved.levels) {
      if (level.concurrency) log.concurrency.insert(*level.concurrency);
    }
    if (log.log_path.empty() && !result.point_ids.empty())
      log.take_log_of(store.point(result.point_ids.back()).value());
  }
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!file) throw system_failure("cannot write the job summary to " + printable(path));
  // The limit is the whole file's, and other commands of the step write to it too.
  const std::size_t used =
      std::clamp<off_t>(::lseek(file.get(), 0, SEEK_END), 0, report::max_summary_bytes - 1);
  const std::string text =
      (used > 0 ? "\n" : "") +
      report::job_summary(points_of(results, store), std::move(cases), report::max_summary_bytes - used - 1);
  if (::write(file.get(), text.data(), text.size()) != std::ssize(text))
    throw system_failure("cannot write the job summary to " + printable(path));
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
  const auto unscored = std::ranges::count_if(
      results, [](const CaseResult& result) { return result.resolved->accuracy.has_value(); });
  if (unscored > 0) {
    text += fmt::format(
        "No accuracy score was taken, and no threshold checked, for {} case{} that asked for one.\n",
        unscored, unscored == 1 ? "" : "s");
  }
  if (unfinished > 0)
    text += fmt::format("Interrupted: {} of {} cases did not finish.\n", unfinished, results.size());
  if (point_ids_of(results).empty()) return text;
  if (!all_done(results)) text += "Add --resume to run only the points that have no valid result.\n";
  return text + fmt::format("The results are in {}. For the chart, run: wattmark serve{}\n", printable(db),
                            db == store::default_location ? "" : " --db " + printable(db));
}

}  // namespace wattmark::sweep
