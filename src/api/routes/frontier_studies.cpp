#include "api/routes/frontier_studies.hpp"

#include <set>

#include "api/studies.hpp"
#include "base/json_absent.hpp"
#include "planning/labels.hpp"
#include "planning/likeness.hpp"

namespace wattmark::api {
namespace {

json::array study_names(std::set<std::string> names) {
  names.erase("");
  return json::array(names.begin(), names.end());
}

json::array study_runs(planning::Points points, const planning::Places& places, bool unofficial) {
  json::array runs;
  std::set<std::string_view> seen;
  for (auto place = places.rbegin(); place != places.rend(); ++place) {
    const records::Run& run = points[*place].run;
    if (run.unofficial != unofficial || run.id.empty() || !seen.insert(run.id).second) continue;
    runs.push_back(
        json::object{{"id", run.id},
                     {"label", planning::label_of(run)},
                     {"date", text_or_null(planning::day_label(planning::date_of(points[*place])))},
                     {"branch", text_or_null(run.branch)}});
  }
  return runs;
}

json::object study_entry(planning::Points points, const StudyPoints& study) {
  const records::Point& sample = points[study.places.front()];
  std::set<std::string> precisions, hardware, days;
  std::size_t own = 0;
  for (const std::size_t place : study.places) {
    const records::Point& point = points[place];
    precisions.insert(point.deployment.precision);
    hardware.insert(point.deployment.hardware);
    if (!point.run.unofficial) days.insert(planning::day_label(planning::date_of(point)));
    if (!planning::is_imported(point)) ++own;
  }
  const std::string model = sample.deployment.model.empty() ? "unknown model" : sample.deployment.model;
  return {{"label", study.label},
          {"model", model},
          {"workload",
           study.label.starts_with(model + ", ") ? study.label.substr(model.size() + 2) : study.label},
          {"agentic", planning::is_agentic(sample.workload)},
          {"simulated", sample.deployment.simulated},
          {"per_gpu", planning::gpus_known(sample.deployment)},
          {"interactivity_basis", planning::interactivity_basis(sample)},
          {"precisions", study_names(precisions)},
          {"hardware", study_names(hardware)},
          {"dates", study_names(days)},
          {"runs", study_runs(points, study.places, false)},
          {"unofficial_runs", study_runs(points, study.places, true)},
          {"points", study.places.size()},
          {"own_points", own}};
}

}  // namespace

json::value list_studies(Results& results, const Parameters& parameters) {
  const json::array& entries = results.kept("StudyEntries", [&] {
    json::array all;
    for (const StudyPoints& study : study_points(results))
      all.push_back(study_entry(results.points(), study));
    return all;
  });
  const auto point = parameters.integer("point");
  const StudyPoints* usual = point ? study_of_point(results, *point) : nullptr;
  if (usual == nullptr && !entries.empty()) usual = &default_study(results);
  return json::object{{"default", usual != nullptr ? json::value(usual->label) : json::value()},
                      {"studies", entries}};
}

}  // namespace wattmark::api
