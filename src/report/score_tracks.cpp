#include "report/score_tracks.hpp"

#include <cmath>
#include <map>
#include <string>
#include <utility>

#include "base/json_absent.hpp"
#include "base/text.hpp"
#include "planning/labels.hpp"
#include "records/point_key.hpp"
#include "report/accuracy.hpp"
#include "report/eval_view.hpp"
#include "report/point_view.hpp"

namespace wattmark::report {
namespace {

// By run and "engine::model", in lower case.
using Acceptances = std::map<std::pair<std::string, std::string>, double>;

Acceptances acceptances_among(std::span<const records::NamedFigure> figures) {
  constexpr std::string_view ending = " MTP acceptance (%)";
  Acceptances all;
  for (const records::NamedFigure& figure : figures) {
    if (!figure.name.ends_with(ending)) continue;
    all[{figure.run.id, lowered(figure.name.substr(0, figure.name.size() - ending.size()))}] =
        figure.value / 100;
  }
  return all;
}

std::optional<double> acceptance_of(const records::Evaluation& evaluation, const Acceptances& acceptances) {
  if (evaluation.draft_acceptance) return evaluation.draft_acceptance;
  const records::Deployment& deployment = evaluation.deployment;
  const auto as_given = [&](const char* field, const std::string& name) {
    const auto original = deployment.original_names.find(field);
    return lowered(original == deployment.original_names.end() ? name : original->second);
  };
  const auto found = acceptances.find({evaluation.run.id, as_given("engine", deployment.engine) +
                                                              "::" + as_given("model", deployment.model)});
  return found == acceptances.end() ? std::nullopt : std::optional(found->second);
}

void judge_tracked_score(ScoreTrack& track, std::size_t place) {
  const records::Evaluation& own = *track[place].evaluation;
  const auto earlier = results_before(track, place, [&](const TrackedScore& other) {
    return other.evaluation->protocol == own.protocol && other.evaluation->few_shot == own.few_shot;
  });
  track[place].judgement =
      judge_score(change_of(track[place], earlier, ChangeIn::points,
                            [](const TrackedScore& one) { return one.evaluation->score; }));
}

}  // namespace

std::optional<double> TrackedScore::margin() const {
  const std::optional<double> score = whole_score(*evaluation);
  if (!score || !evaluation->threshold) return std::nullopt;
  // 47 of 50 meets 0.94, however that was read.
  const double difference = *score - *evaluation->threshold;
  return std::abs(difference) <= 1e-12 ? 0 : difference;
}

std::vector<ScoreTrack> score_tracks(std::span<const store::StoredEvaluation> evaluations,
                                     std::span<const records::NamedFigure> figures) {
  const Acceptances acceptances = acceptances_among(figures);
  std::map<std::tuple<std::string, std::string, std::string, bool>, ScoreTrack> by_key;
  for (const store::StoredEvaluation& one : evaluations) {
    if (one.run.unofficial) continue;
    const std::string key = records::evaluation_key(
        {.deployment = one.deployment, .task = one.task, .concurrency = one.concurrency});
    by_key[{one.deployment.model, one.case_name, key, one.deployment.simulated}].push_back(
        {{date_of(one), one.run, whole_score(one).has_value()}, &one, acceptance_of(one, acceptances)});
  }
  std::vector<ScoreTrack> tracks;
  tracks.reserve(by_key.size());
  for (auto& [_, track] : by_key) {
    settle_track(track, [](const TrackedScore& one) { return imprint_of(*one.evaluation); });
    for (std::size_t place = 0; place < track.size(); ++place) judge_tracked_score(track, place);
    tracks.push_back(std::move(track));
  }
  return tracks;
}

json::object to_json(const TrackedScore& tracked) {
  const store::StoredEvaluation& evaluation = *tracked.evaluation;
  const records::Deployment& deployment = evaluation.deployment;
  const std::optional<double> score = whole_score(evaluation);
  json::object out = entry_json(tracked);
  out["evaluation_id"] = evaluation.id;
  out["case"] = text_or_null(evaluation.case_name);
  out["model"] = text_or_null(deployment.model);
  out["hardware"] = text_or_null(deployment.hardware);
  out["engine"] = text_or_null(deployment.engine);
  out["precision"] = text_or_null(deployment.precision);
  out["speculation"] = text_or_null(deployment.speculation);
  out["image"] = text_or_null(deployment.image);
  out["simulated"] = deployment.simulated;
  out["disaggregated"] = records::is_disaggregated(deployment);
  out["layout_label"] = text_or_null(planning::layout_label(deployment));
  out["concurrency"] = or_null(evaluation.concurrency);
  out["task"] = evaluation.task;
  out["protocol_id"] = text_or_null(protocol_id(evaluation));
  out["few_shot"] = or_null(evaluation.few_shot);
  out["score"] = or_null(score);
  out["score_stderr"] = or_null(score ? evaluation.score_stderr : std::nullopt);
  out["strict_score"] = or_null(score ? evaluation.strict_score : std::nullopt);
  out["baseline"] = or_null(evaluation.baseline);
  out["of_baseline_pct"] = nullptr;
  if (score && evaluation.baseline > 0.0) out["of_baseline_pct"] = 100 * *score / *evaluation.baseline;
  out["threshold"] = or_null(evaluation.threshold);
  out["margin"] = or_null(tracked.margin());
  out["resolved"] = or_null(evaluation.resolved);
  out["total"] = or_null(evaluation.total);
  out["draft_acceptance"] = or_null(tracked.draft_acceptance);
  out["change"] = to_json(tracked.judgement, "score");
  return out;
}

json::value score_beside(const records::Point& point, std::span<const records::Evaluation> evaluations) {
  const auto names = [](const records::Deployment& d) {
    return std::tie(d.model, d.hardware, d.engine, d.precision, d.speculation, d.simulated);
  };
  const records::Evaluation* const own = evaluation_of(point, evaluations);
  const records::Evaluation* shown = own;
  for (const records::Evaluation& one : evaluations) {
    if (own == nullptr && names(one.deployment) == names(point.deployment) &&
        (shown == nullptr || date_of(one) >= date_of(*shown)))
      shown = &one;
  }
  if (shown == nullptr) return nullptr;
  const auto date = date_of(*shown);
  json::object out;
  out["task"] = shown->task;
  out["score"] = or_null(whole_score(*shown));
  out["date"] = text_or_null(date ? iso_utc(*date) : "");
  out["same_deployment"] = own != nullptr;
  return out;
}

}  // namespace wattmark::report
