#include "sweep/outcome.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/json_absent.hpp"
#include "base/json_fields.hpp"
#include "base/text.hpp"
#include "report/eval_view.hpp"
#include "report/job_summary.hpp"
#include "report/report.hpp"
#include "report/summary_file.hpp"
#include "sweep/search/answer.hpp"
#include "sweep/search/search.hpp"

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

std::vector<store::StoredEvaluation> evaluations_of(std::span<const CaseResult> results) {
  std::vector<store::StoredEvaluation> all;
  for (const CaseResult& result : results)
    all.insert(all.end(), result.evaluations.begin(), result.evaluations.end());
  return all;
}

// Its score is the lowest of its concurrencies', once each has a complete one.
json::value accuracy_json(const CaseResult& result) {
  const matrix::Case& resolved = *result.resolved;
  if (!resolved.accuracy) return nullptr;
  json::object accuracy{
      {"task", name_of(resolved.phases.back().kind)}, {"score", nullptr}, {"note", nullptr}};
  const auto& taken = result.evaluations;
  const auto complete = std::ranges::count_if(taken, [](const auto& one) { return one.complete == true; });
  if (const auto wanted = std::ssize(resolved.accuracy->concurrency); complete >= wanted) {
    accuracy["score"] = or_null(std::ranges::min(taken, {}, &records::Evaluation::score).score);
  } else {
    accuracy["note"] = fmt::format("{} of {} scores were taken in full", complete, wanted);
  }
  std::ranges::transform(taken, std::back_inserter(accuracy["evaluations"].emplace_array()),
                         report::evaluation_json);
  return accuracy;
}

struct SearchResult {
  std::string key;
  std::optional<std::uint32_t> isl;
  bool simulated = false;
  search::Goal goal;
  std::vector<search::Probe> probes;
};

// From the stored probes, so that it is the same wherever and whenever they were taken.
std::vector<SearchResult> searches_of(const CaseResult& result, const store::Store& store) {
  std::vector<SearchResult> searches;
  const auto goal = goal_of(*result.resolved);
  if (!goal) return searches;
  for (const store::StoredPoint& point : points_of({&result, 1}, store)) {
    const auto probe = search::probe_of(point);
    if (!probe) continue;
    auto found = std::ranges::find(searches, point_key_of(point), &SearchResult::key);
    if (found == searches.end())
      found = searches.insert(found, {std::string(point_key_of(point)), point.workload.isl, false, *goal});
    found->simulated = found->simulated || point.deployment.simulated;
    search::replay(*probe, found->probes);
  }
  return searches;
}

json::array searches_json(const CaseResult& result, const store::Store& store) {
  json::array documents;
  for (const SearchResult& one : searches_of(result, store)) {
    json::object document =
        search::answer_json(one.goal, one.probes, search::outcome_of(one.goal, one.probes));
    document["isl"] = or_null(one.isl);
    document["simulated"] = one.simulated;
    documents.push_back(std::move(document));
  }
  return documents;
}

std::string searches_text(std::span<const CaseResult> results, const store::Store& store) {
  std::string text;
  for (const CaseResult& result : results) {
    for (const SearchResult& one : searches_of(result, store)) {
      text += report::terminal_text(fmt::format(
                  "{}{}{}: {}", result.resolved->name, one.isl ? fmt::format(", isl {}", *one.isl) : "",
                  one.simulated ? " (simulated)" : "",
                  search::headline(one.goal, one.probes, search::outcome_of(one.goal, one.probes)))) +
              '\n';
    }
  }
  return text;
}

json::value result_json(const CaseResult& result, const store::Store& store) {
  return json::object{{"name", result.resolved->name},
                      {"model", result.resolved->model},
                      {"suite", result.resolved->suite},
                      {"status", name_of(result.status)},
                      {"error", text_or_null(result.error)},
                      {"log", text_or_null(result.log_path)},
                      {"slurm_job", text_or_null(result.slurm_job)},
                      {"accuracy", accuracy_json(result)},
                      {"point_ids", fields_to_json(result.point_ids)},
                      {"searches", json::value(searches_json(result, store))}};
}

}  // namespace

bool all_done(std::span<const CaseResult> results) {
  return std::ranges::all_of(results,
                             [](const CaseResult& result) { return result.status == CaseStatus::done; });
}

std::string result_text(std::span<const CaseResult> results, const store::Store& store, bool as_json) {
  std::vector<store::StoredPoint> points = points_of(results, store);
  if (!as_json) {
    std::string text;
    if (!points.empty()) text = report::render(report::make_report(std::move(points)), report::Format::table);
    if (const std::string answers = searches_text(results, store); !answers.empty()) text += "\n" + answers;
    if (const auto evaluations = evaluations_of(results); !evaluations.empty())
      text += (text.empty() ? "" : "\n") + report::terminal_table(report::evaluations_table(evaluations));
    return text;
  }

  json::object document = report::to_json(report::make_report(std::move(points)));
  json::array& cases = document["cases"].emplace_array();
  for (const CaseResult& result : results) cases.push_back(result_json(result, store));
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
    for (const matrix::Level& level : resolved.levels) {
      if (level.concurrency) log.concurrency.insert(*level.concurrency);
    }
    if (log.log_path.empty() && !result.point_ids.empty())
      log.take_log_of(store.point(result.point_ids.back()).value());
  }
  const auto stored = evaluations_of(results);
  const std::vector<records::Evaluation> evaluations(stored.begin(), stored.end());
  report::append_to_summary_file(path, [&](std::size_t max_bytes) {
    return report::job_summary(points_of(results, store), std::move(cases), max_bytes, evaluations);
  });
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
  const bool scored = !evaluations_of(results).empty(), measured = !point_ids_of(results).empty();
  if (!scored && !measured) return text;
  if (!all_done(results)) text += "Add --resume to run only what has no valid result.\n";
  return text + fmt::format("The results are in {}. For the {}{}\n", printable(db),
                            measured ? "chart, run: wattmark serve" : "scores, run: wattmark eval list",
                            db == store::default_location ? "" : " --db " + printable(db));
}

}  // namespace wattmark::sweep
