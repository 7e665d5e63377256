#include "report/compare/result.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "base/text.hpp"
#include "planning/likeness.hpp"
#include "records/point_key.hpp"
#include "report/absence.hpp"
#include "report/accuracy.hpp"
#include "report/json_path.hpp"
#include "report/point_tracks.hpp"

namespace wattmark::report {
namespace {

// A history does not keep which way is better, so the unit has to tell.
std::string_view measure_for_unit(const std::string& given) {
  const std::string unit = lowered(trimmed(given));
  if (unit.ends_with("/s") || unit.ends_with("/sec") || unit == "ops" || unit == "qps" || unit == "rps")
    return "rate";
  constexpr std::array times{"ns", "us", "µs", "ms", "s", "sec", "seconds", "milliseconds"};
  const std::string amount = unit.substr(0, unit.find('/'));
  return std::ranges::find(times, amount) != times.end() ? "time" : "value";
}

template <class KeyOf>
std::vector<ResultList> split_results(ResultList results, const KeyOf& key_of) {
  std::stable_sort(results.begin(), results.end(),
                   [](const Result* a, const Result* b) { return is_earlier(*a, *b); });
  std::vector<ResultList> parts;
  std::map<std::string_view, std::size_t> places;
  for (const Result* result : results) {
    const std::string_view key = key_of(*result);
    const std::size_t place =
        key.empty() ? parts.size() : places.try_emplace(key, parts.size()).first->second;
    if (place == parts.size()) parts.emplace_back();
    parts[place].push_back(result);
  }
  return parts;
}

Imprint imprint_of_result(const Result& result) {
  if (result.point != nullptr) return imprint_of(*result.point);
  return result.evaluation != nullptr ? imprint_of(*result.evaluation) : imprint_of(result.figures);
}

}  // namespace

std::optional<double> Result::figure(const Measure& measure) const {
  if (kind == Kind::point) return measure.of ? measure.of(*point) : std::nullopt;
  const auto found = figures.find(measure.key);
  return found == figures.end() ? std::nullopt : found->second;
}

std::string_view Result::case_name() const {
  if (point != nullptr) return point->case_name;
  if (evaluation != nullptr) return evaluation->case_name;
  return std::string_view(name).substr(0, kind == Kind::cell ? name.rfind("-conc") : name.size());
}

const records::Deployment& Result::deployment() const {
  static const records::Deployment unknown;
  return point != nullptr ? point->deployment : evaluation != nullptr ? evaluation->deployment : unknown;
}

records::Point Result::setup() const {
  records::Point setup = point != nullptr ? static_cast<const records::Point&>(*point) : records::Point();
  setup.run = run;
  if (point != nullptr) return setup;
  setup.case_name = case_name();
  setup.deployment = deployment();
  setup.deployment.simulated = simulated;
  setup.summary.verdict.valid = valid;
  if (evaluation == nullptr) {
    setup.pressure.concurrency = concurrency;
    setup.imported_from = "history";
    return setup;
  }
  setup.workload.kind = evaluation->task;
  for (const auto& field : evaluation->protocol)
    setup.workload.settings[std::string(field.key())] = plain_text(field.value());
  if (evaluation->few_shot) setup.workload.settings["few_shot"] = std::to_string(*evaluation->few_shot);
  return setup;
}

planning::Namesake Result::namesake() const {
  if (!name.empty()) return {name};
  const records::Deployment& served = deployment();
  std::vector<std::string> parts{std::string(case_name())};
  if (parts.front().empty()) parts = {served.model, planning::label_of(served)};
  planning::Namesake namesake{.settings = served.settings, .alias = planning::layout_label(served)};
  if (point != nullptr) {
    parts.push_back(planning::label_of(point->workload));
    parts.push_back(planning::label_of(point->pressure));
  } else {
    parts.push_back(evaluation->task);
  }
  if (!served.speculation.empty()) namesake.settings["speculation"] = served.speculation;
  std::erase(parts, "");
  namesake.name = joined(parts, ", ");
  return namesake;
}

std::string Result::fault() const {
  return point != nullptr ? joined(point->summary.verdict.reasons, "; ") : "it is incomplete";
}

Result result_of(const store::StoredPoint& point) {
  Result result;
  if (const auto cell = as_cell(point)) {
    result = result_of(own_cell(*cell));
  } else {
    result.date = planning::date_of(point);
    result.run = run_with_origin(point);
    result.valid = point.summary.verdict.valid;
    result.track = "point " + track_name(point);
    result.concurrency = point.pressure.concurrency;
    result.simulated = point.deployment.simulated;
    const KnownCounts counts = known_counts(point.summary);
    if (counts.completed && counts.failed)
      result.items = static_cast<double>(*counts.completed + *counts.failed);
  }
  result.point = &point;
  return result;
}

Result result_of(const TrackedCell& cell) {
  Result result{{cell.date, cell.run, cell.valid},
                Result::Kind::cell,
                (cell.point_id ? "own cell " : "imported cell ") + cell.name,
                cell.name};
  result.figures = cell.figures();
  if (cell.completed && cell.failed) result.items = *cell.completed + *cell.failed;
  if (cell.concurrency) result.concurrency = static_cast<std::uint32_t>(*cell.concurrency);
  result.simulated = true;
  return result;
}

Result result_of(const store::StoredEvaluation& evaluation) {
  const std::string key = records::evaluation_key(
      {.deployment = evaluation.deployment, .task = evaluation.task, .concurrency = evaluation.concurrency});
  Result result{{date_of(evaluation), evaluation.run, whole_score(evaluation).has_value()},
                Result::Kind::score,
                fmt::format("score {} {} {}", key, evaluation.deployment.simulated, evaluation.case_name)};
  result.evaluation = &evaluation;
  result.figures = {{"score", evaluation.score},
                    {"strict_score", evaluation.strict_score},
                    {"robust_score", evaluation.robust_score},
                    {"draft_acceptance", evaluation.draft_acceptance}};
  if (evaluation.total) result.items = *evaluation.total;
  result.simulated = evaluation.deployment.simulated;
  return result;
}

Result result_of(const records::NamedFigure& figure) {
  Result result{{figure.run.date, figure.run, true},
                Result::Kind::figure,
                fmt::format("figure {}\n{}\n{}", figure.name, figure.suite, figure.unit),
                figure.unit.empty() || figure.name.ends_with(')')
                    ? figure.name
                    : fmt::format("{} ({})", figure.name, figure.unit)};
  result.figures = {{measure_for_unit(figure.unit), figure.value}};
  result.simulated = figure.simulated;
  return result;
}

const char* name_of(Result::Kind kind) {
  return std::array{"point", "router_cell", "score", "figure"}[static_cast<std::size_t>(kind)];
}

bool is_earlier(const Result& a, const Result& b) {
  return a.date != b.date ? a.date < b.date : records::is_older(a.run, b.run);
}

bool is_asked_alike(const Result& a, const Result& b) {
  return a.evaluation == nullptr || (a.evaluation->protocol == b.evaluation->protocol &&
                                     a.evaluation->few_shot == b.evaluation->few_shot);
}

std::optional<double> mean_figure(const ResultList& results, const Measure& measure) {
  double sum = 0, count = 0;
  for (const Result* result : results) {
    const std::optional<double> figure = result->figure(measure);
    sum += figure.value_or(0);
    count += figure ? 1 : 0;
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

std::vector<ResultList> split_by_track(ResultList results) {
  auto tracks =
      split_results(std::move(results), [](const Result& one) { return std::string_view(one.track); });
  const auto order = [](const ResultList& track) {
    const Result& one = *track.front();
    return std::tuple(one.kind, std::string_view(one.deployment().model), one.case_name(),
                      one.point != nullptr ? one.point->workload.isl : std::nullopt, one.concurrency,
                      one.point != nullptr ? one.point->pressure.requests_per_s : std::nullopt,
                      std::string_view(one.track));
  };
  std::sort(tracks.begin(), tracks.end(),
            [&](const ResultList& a, const ResultList& b) { return order(a) < order(b); });
  return tracks;
}

std::vector<ResultList> split_by_run(ResultList results) {
  return split_results(std::move(results), [](const Result& one) { return std::string_view(one.run.id); });
}

std::size_t drop_copies(ResultList& results, const ResultList& counted) {
  ResultList in_order = results;
  std::stable_sort(in_order.begin(), in_order.end(),
                   [](const Result* a, const Result* b) { return is_earlier(*a, *b); });
  in_order.insert(in_order.begin(), counted.begin(), counted.end());
  std::map<std::string_view, ResultList> tracks;
  for (const Result* result : in_order) {
    if (!result->run.url.empty()) tracks[result->track].push_back(result);
  }
  std::set<const Result*> copies;
  for (const auto& named : tracks) {
    const ResultList& track = named.second;
    std::vector<const records::Run*> runs;
    runs.reserve(track.size());
    for (const Result* result : track) runs.push_back(&result->run);
    const std::vector<std::size_t> originals =
        originals_among(runs, [&](std::size_t at) { return imprint_of_result(*track[at]); });
    for (std::size_t at = 0; at < track.size(); ++at) {
      if (originals[at] != at) copies.insert(track[at]);
    }
  }
  return std::erase_if(results, [&](const Result* result) { return copies.contains(result); });
}

std::vector<std::string> labels_of(const ResultList& results) {
  std::vector<planning::Namesake> names;
  names.reserve(results.size());
  for (const Result* result : results) names.push_back(result->namesake());
  return planning::distinct_labels(names);
}

}  // namespace wattmark::report
