#include "api/studies.hpp"

#include <fmt/core.h>

#include <set>
#include <tuple>

#include "api/refusal.hpp"
#include "base/text.hpp"
#include "planning/labels.hpp"
#include "planning/likeness.hpp"

namespace wattmark::api {
namespace {

std::string selection_key(const planning::Selection& selection) {
  std::vector<std::string> days;
  days.reserve(selection.dates.size());
  for (const WallTime day : selection.dates) days.push_back(planning::day_label(day));
  json::array key{selection.all_runs, selection.by_case, word_for(selection.tail),
                  selection.overlays.has_value()};
  for (const auto& names : {selection.models, selection.hardware, selection.engines, selection.precisions,
                            selection.cases, selection.workloads, selection.series, selection.runs, days,
                            selection.overlays.value_or(std::vector<std::string>())})
    key.emplace_back(json::array(names.begin(), names.end()));
  return "Studies" + compact_json(key);
}

auto claim_to_be_default(planning::Points points, const StudyPoints& study) {
  WallTime newest_own;
  std::set<std::string_view> hardware;
  for (const std::size_t place : study.places) {
    const records::Point& point = points[place];
    if (point.run.unofficial || !point.summary.verdict.valid) continue;
    if (!planning::is_imported(point)) newest_own = point.started_at;
    if (point.summary.interactivity_tokens_per_s) hardware.insert(point.deployment.hardware);
  }
  return std::tuple(!hardware.empty(), !points[study.places.front()].deployment.simulated, newest_own,
                    hardware.size(), study.places.size());
}

const std::vector<planning::Study>& studies_of(Results& results, planning::Selection selection) {
  return results.kept(selection_key(selection), [&] {
    if (!selection.overlays) {
      std::set<std::string> ids;
      for (const records::Point& point : results.points()) {
        if (point.run.unofficial) ids.insert(point.run.id);
      }
      selection.overlays.emplace(ids.begin(), ids.end());
    }
    return planning::prepare(results.points(), selection);
  });
}

}  // namespace

const planning::Comparison& whole_comparison(Results& results) {
  return results.kept("WholeComparison", [&] { return planning::compare(results.points()); });
}

const std::vector<StudyPoints>& study_points(Results& results) {
  return results.kept("StudyPoints", [&] {
    const planning::Points points = results.points();
    std::vector<planning::Places> groups =
        planning::split_into_groups(points, planning::oldest_first(points));
    std::vector<std::string> labels = planning::group_labels(points, groups);
    std::vector<StudyPoints> studies;
    studies.reserve(groups.size());
    for (std::size_t i = 0; i < groups.size(); ++i)
      studies.push_back({std::move(labels[i]), std::move(groups[i])});
    return studies;
  });
}

const StudyPoints& study_points(Results& results, std::string_view label) {
  for (const StudyPoints& study : study_points(results)) {
    if (study.label == label) return study;
  }
  throw NotFound(fmt::format("there is no study '{}'", printable(label, 120)), "/api/v1/studies lists them");
}

const StudyPoints* study_of_point(Results& results, store::PointId id) {
  const auto& by_id = results.kept("StudyOfPoint", [&] {
    std::map<store::PointId, const StudyPoints*> studies;
    for (const StudyPoints& study : study_points(results)) {
      for (const std::size_t place : study.places) studies.emplace(results.points()[place].id, &study);
    }
    return studies;
  });
  const auto found = by_id.find(id);
  return found == by_id.end() ? nullptr : found->second;
}

const StudyPoints& default_study(Results& results) {
  const std::vector<StudyPoints>& studies = study_points(results);
  if (studies.empty()) throw NotFound("the store has no points", "add some with `wattmark run` or `ingest`");
  return studies[results.kept("DefaultStudy", [&] {
    const auto best = std::ranges::max_element(
        studies, {}, [&](const StudyPoints& study) { return claim_to_be_default(results.points(), study); });
    return static_cast<std::size_t>(best - studies.begin());
  })];
}

const planning::Study* find_study(Results& results, std::string_view label, planning::Selection selection) {
  // Labels are told apart within a model, so leaving out the others saves work and changes none.
  const records::Point& sample = results.points()[study_points(results, label).places.front()];
  selection.models = {sample.deployment.model};
  for (const planning::Study& study : studies_of(results, std::move(selection))) {
    if (study.label == label) return &study;
  }
  return nullptr;
}

std::string study_label(Results& results, const Parameters& parameters) {
  const auto given = parameters.text("study");
  return given ? *given : default_study(results).label;
}

}  // namespace wattmark::api
