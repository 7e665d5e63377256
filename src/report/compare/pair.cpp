#include "report/compare/pair.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/json_absent.hpp"
#include "report/eval_comparison.hpp"
#include "report/json_path.hpp"
#include "report/point_diff.hpp"
#include "report/point_tracks.hpp"
#include "report/point_view.hpp"

namespace wattmark::report {
namespace {

// One for each unit that has the figure: the mean of its results.
std::vector<double> unit_means(const std::vector<ResultList>& units, const Measure& measure) {
  std::vector<double> means;
  for (const ResultList& unit : units) {
    if (const auto mean = mean_figure(unit, measure)) means.push_back(*mean);
  }
  return means;
}

std::vector<ResultList> each_alone(const ResultList& results) {
  std::vector<ResultList> units;
  units.reserve(results.size());
  for (const Result* result : results) units.push_back({result});
  return units;
}

// What a pair's results say of their own precision. Requests and answers are read once, and only if needed.
class OwnNoise {
 public:
  explicit OwnNoise(const Pair& pair) : pair_(pair) {}

  double within_runs(const Measure& measure) {
    double variance = 0;
    for (const ResultList* side : {&pair_.baseline, &pair_.candidate}) {
      for (const Result* result : *side)
        variance += std::pow(within_run_of(*result, measure) / static_cast<double>(side->size()), 2);
    }
    return std::sqrt(variance);
  }

  std::optional<double> items(const Measure& measure) const {
    if (measure.key == "failed_share")
      return std::hypot(failure_error(pair_.baseline, measure), failure_error(pair_.candidate, measure));
    if (!measure.key.ends_with("score")) return std::nullopt;
    // Repeats ask the same questions, so more of them make this no smaller.
    const Result &before = *pair_.baseline.back(), &after = *pair_.candidate.back();
    if (measure.key == "score" && pair_.baseline.size() + pair_.candidate.size() == 2 && before.answers &&
        after.answers && !before.evaluation->protocol.empty() && !pair_.asks_differently() &&
        before.evaluation->protocol == after.evaluation->protocol) {
      const auto paired =
          compare_evaluations(*before.evaluation, before.answers(), *after.evaluation, after.answers());
      if (paired.change_stderr) return paired.change_stderr;
    }
    const auto first = score_error(before, measure), second = score_error(after, measure);
    return first && second ? std::optional(std::hypot(*first, *second)) : std::nullopt;
  }

  std::optional<double> questions(const Measure& measure) const {
    const std::optional<double> fewest =
        std::min(pair_.baseline.back()->items, pair_.candidate.back()->items);
    return measure.key.ends_with("score") && fewest > 0.0 ? fewest : std::nullopt;
  }

 private:
  static double failure_error(const ResultList& side, const Measure& measure) {
    double requests = 0, failed = 0;
    for (const Result* result : side) {
      requests += result->items.value_or(0);
      failed += result->items.value_or(0) * result->figure(measure).value_or(0);
    }
    return requests > 0 ? std::sqrt(failed * (1 - failed / requests)) / requests : 0;
  }

  static std::optional<double> score_error(const Result& result, const Measure& measure) {
    const std::optional<double> share = result.figure(measure);
    if (share && result.items > 1.0) return std::sqrt(*share * (1 - *share) / (*result.items - 1));
    return result.evaluation->score_stderr;
  }

  // As a share of the figure; 0 if its requests are not at hand.
  double within_run_of(const Result& result, const Measure& measure) {
    if (!result.within_run || result.point == nullptr) return 0;
    const auto [entry, is_new] = read_.try_emplace(&result);
    if (is_new) entry->second = result.within_run();
    const bool pace = measure.key == "interactivity_tokens_per_s";
    const bool rate = !pace && measure.key.find("_per_s") != std::string::npos;
    const std::string key = rate ? steady_rate_key : pace ? "tpot_ms.p50" : measure.key;
    auto found = entry->second.find(key);
    // A few requests in waves cannot bound their median, but their mean is no more precise than it.
    if (found != entry->second.end() && key.ends_with(".p50") &&
        (!std::isfinite(found->second.high) || found->second.low == 0))
      found = entry->second.find(key.substr(0, key.size() - 3) + "mean");
    if (found == entry->second.end()) return 0;
    const auto [low, high] = found->second;
    if (!std::isfinite(high)) return high;
    constexpr double errors_in_margin = 1.96;
    return high > 0 ? (high - low) / (high + low) / errors_in_margin : 0;
  }

  const Pair& pair_;
  std::map<const Result*, WithinRun> read_;
};

void describe_setups(Pair& pair, const Rules& rules) {
  const Result& newest = *pair.candidate.back();
  const records::Point before = pair.baseline.back()->setup(), after = newest.setup();
  pair.obstacles = obstacles_to_comparing(before, after);
  if (newest.kind == Result::Kind::score) {
    std::erase(pair.obstacles, "gpu_count");
    std::ranges::replace(pair.obstacles, std::string("workload"), std::string("protocol"));
  }
  if (!rules.same_hardware && newest.kind == Result::Kind::point &&
      (is_of_unknown_machine(before) || is_of_unknown_machine(after)))
    pair.obstacles.emplace_back("hardware_unknown");

  // A result file does not hold its plan, and seeds differ by design.
  const bool both_planned = before.plan.contains("extent") == after.plan.contains("extent");
  for (const json::value& section : setup_differences(before, after)) {
    for (const json::value& change : section.at("changes").as_array()) {
      const auto side = [&](const char* key) {
        return std::optional<std::string>(string_member(change, key));
      };
      SetupChange found{plain_text(section.at("section")), plain_text(change.at("name")), side("baseline"),
                        side("value")};
      if (found.section != "load" ||
          (found.name != "seed" && (both_planned || (found.baseline && found.value))))
        pair.differences.push_back(std::move(found));
    }
  }
}

json::value pair_side_json(const ResultList& side) {
  if (side.empty()) return nullptr;
  json::array points, evaluations;
  for (const Result* result : side) {
    if (result->point != nullptr) points.push_back(result->point->id);
    if (result->evaluation != nullptr) evaluations.push_back(result->evaluation->id);
  }
  json::object out{{"results", side.size()}, {"runs", split_by_run(side).size()}};
  out["point_ids"] = std::move(points);
  out["evaluation_ids"] = std::move(evaluations);
  out["commit"] = text_or_null(side.back()->run.commit);
  return out;
}

json::value finding_json(std::optional<Finding> finding) {
  return finding ? json::value(name_of(*finding)) : json::value();
}

json::object figure_change_json(const FigureChange& figure) {
  const auto bound = [&](double end) {
    return figure.amount && std::isfinite(end) ? json::value(end) : json::value();
  };
  const std::string unit = figure.measure->unit == ChangeIn::percent ? "_pct" : "";
  json::object out{{"key", figure.measure->key}, {"baseline", figure.baseline}, {"value", figure.value}};
  out["change" + unit] = or_null(figure.amount);
  out["low" + unit] = bound(figure.interval.low);
  out["high" + unit] = bound(figure.interval.high);
  out["tolerance" + unit] = figure.finding ? json::value(figure.tolerance) : json::value();
  out["confidence"] = figure.confidence;
  out["noise"] = std::array{"repeats", "items", "assumed"}[static_cast<std::size_t>(figure.noise)];
  out["verdict"] = finding_json(figure.finding);
  return out;
}

}  // namespace

bool Pair::asks_differently() const {
  return std::ranges::any_of(obstacles, [](const std::string& code) {
    return code == "simulated" || code == "workload" || code == "protocol" || code == "load";
  });
}

const FigureChange* Pair::deciding() const {
  const auto found = std::ranges::find(figures, finding, &FigureChange::finding);
  return found == figures.end() ? nullptr : &*found;
}

Pair make_pair_of(ResultList baseline, ResultList candidate) {
  Pair pair{std::move(baseline), std::move(candidate)};
  const auto is_invalid = [](const Result* result) { return !result->valid; };
  for (const Result* result : pair.candidate) {
    if (result->valid || pair.repeats_failed) continue;
    pair.fault = result->fault();
    pair.repeats_failed = result->figure(*find_measure("failed_share")) > 0.0;
  }
  std::erase_if(pair.baseline, is_invalid);
  pair.invalid_results = std::erase_if(pair.candidate, is_invalid);
  pair.repeats_failed =
      !pair.candidate.empty() && (pair.repeats_failed || pair.invalid_results > pair.candidate.size());
  if (pair.candidate.empty()) {
    pair.status = pair.invalid_results > 0 ? Pair::Status::failed : Pair::Status::missing;
  } else if (pair.baseline.empty()) {
    pair.status = Pair::Status::no_baseline;
  }
  return pair;
}

void judge(Pair& pair, const Rules& rules, double false_alarm) {
  describe_setups(pair, rules);
  // The repeats of a run share a server and an hour, so they agree better than runs do. Runs count if they
  // can.
  std::vector<ResultList> before = split_by_run(pair.baseline), after = split_by_run(pair.candidate);
  if (before.size() + after.size() < results_that_show_noise) {
    before = each_alone(pair.baseline);
    after = each_alone(pair.candidate);
  }
  pair.by_run = before.size() + after.size() < pair.baseline.size() + pair.candidate.size();

  const auto was_there = [&](const Measure& measure) {
    if (measure.key.starts_with("power.") && std::ranges::count(pair.obstacles, "power_schema") > 0)
      return false;
    return !unit_means(before, measure).empty();
  };
  const auto is_there = [&](const Measure& measure) {
    return was_there(measure) && !unit_means(after, measure).empty();
  };
  const auto gpus_before = pair.baseline.back()->deployment().gpus;
  const auto gpus_after = pair.candidate.back()->deployment().gpus;
  const bool per_gpu = gpus_before && gpus_after && gpus_before != gpus_after;
  const std::vector<const Measure*> judged = rules.judged(*pair.candidate.back(), per_gpu, is_there);
  // A figure that another stands in for is not lost.
  std::vector<const Measure*> expected = rules.judged(*pair.candidate.back(), per_gpu, was_there);
  if (expected.size() == judged.size()) expected.clear();

  OwnNoise own(pair);
  const auto add = [&](const Measure& measure, double tail) -> FigureChange& {
    const double assumed = rules.noise_pct * measure.tolerance / usual_tolerance_pct;
    const OtherNoise other{measure.unit == ChangeIn::percent ? assumed / 100 : assumed,
                           [&] { return own.within_runs(measure); }, own.items(measure),
                           own.questions(measure)};
    pair.figures.push_back({difference_between(unit_means(before, measure), unit_means(after, measure),
                                               measure.unit, other, tail),
                            &measure, rules.tolerance_of(measure)});
    return pair.figures.back();
  };
  // Bonferroni's rule with weights: half for the main figure, so that the others cost it little of its power.
  for (const Measure* measure : judged) {
    const double share = measure == judged.front() ? 0.5 : 0.5 / static_cast<double>(judged.size() - 1);
    FigureChange& figure = add(*measure, false_alarm * share);
    if (figure.amount) {
      figure.finding = finding_of(*figure.amount, figure.interval, measure->better, figure.tolerance);
    } else if (figure.baseline == 0 && rules.names(*measure)) {
      // Any rise from nothing is past a tolerance in percent.
      figure.finding = figure.value == 0     ? Finding::same
                       : measure->better > 0 ? Finding::better
                                             : Finding::worse;
    }
    pair.finding = std::max(pair.finding, figure.finding);
  }
  for (const Measure& measure : measures()) {
    if (!is_there(measure)) {
      const bool wanted = rules.names(measure) || std::ranges::count(expected, &measure) > 0;
      if (wanted && !unit_means(before, measure).empty()) pair.lacking.push_back(&measure);
    } else if (measure.shown && std::ranges::count(judged, &measure) == 0) {
      add(measure, (1 - usual_confidence) / 2);
    }
  }
}

json::object to_json(const Pair& pair) {
  json::object out{{"label", pair.label}};
  const ResultList& either = pair.candidate.empty() ? pair.baseline : pair.candidate;
  out["kind"] = either.empty() ? json::value() : json::value(name_of(either.back()->kind));
  out["status"] =
      std::array{"compared", "missing", "failed", "no_baseline"}[static_cast<std::size_t>(pair.status)];
  out["verdict"] = finding_json(pair.finding);
  out["fault"] = text_or_null(pair.fault);
  out["invalid_results"] = pair.invalid_results;
  out["by_run"] = pair.by_run;
  out["baseline"] = pair_side_json(pair.baseline);
  out["candidate"] = pair_side_json(pair.candidate);
  out["not_comparable"] = text_list(pair.obstacles);
  json::array figures, differences;
  for (const FigureChange& figure : pair.figures) figures.emplace_back(figure_change_json(figure));
  for (const auto& [section, name, baseline, value] : pair.differences) {
    differences.emplace_back(json::object{
        {"section", section}, {"name", name}, {"baseline", or_null(baseline)}, {"value", or_null(value)}});
  }
  out["figures"] = std::move(figures);
  out["differences"] = std::move(differences);
  return out;
}

}  // namespace wattmark::report
