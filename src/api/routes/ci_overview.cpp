#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>

#include "api/refusal.hpp"
#include "api/routes/ci_tracks.hpp"
#include "api/studies.hpp"
#include "base/json_absent.hpp"
#include "base/text.hpp"
#include "planning/curves.hpp"
#include "planning/labels.hpp"
#include "planning/likeness.hpp"
#include "report/point_view.hpp"

namespace wattmark::api {
namespace {

constexpr std::size_t most_listed_regressions = 30;

// The newest results of one kind.
class RegressionTally {
 public:
  void add(const report::TrackEntry& newest) {
    const report::Judgement& judgement = newest.judgement;
    ++configurations_;
    valid_ += newest.valid ? 1 : 0;
    compared_ += judgement.severity ? 1 : 0;
    warning_ += judgement.severity == report::Severity::warning ? 1 : 0;
    critical_ += judgement.severity == report::Severity::critical ? 1 : 0;
    within_spread_ += judgement.regressed() && judgement.within_spread ? 1 : 0;
    date_ = std::max(date_, newest.date);
  }

  json::object document() const {
    json::object out;
    out["configurations"] = configurations_;
    out["valid"] = valid_;
    out["compared"] = compared_;
    out["warning"] = warning_;
    out["critical"] = critical_;
    out["within_spread"] = within_spread_;
    out["date"] = text_or_null(date_ ? iso_utc(*date_) : "");
    return out;
  }

 private:
  std::size_t configurations_ = 0, valid_ = 0, compared_ = 0, warning_ = 0, critical_ = 0, within_spread_ = 0;
  std::optional<WallTime> date_;
};

// The latest day first; within a day what noise cannot explain, then the worst.
auto urgency_of(const report::TrackEntry& entry) {
  const report::Judgement& judgement = entry.judgement;
  return std::tuple(planning::day_label(entry.date), !judgement.within_spread, judgement.severity,
                    -judgement.main.amount.value_or(0));
}

template <class Entry, class Listed, class Describe>
json::object regressions_among(const std::vector<std::vector<Entry>>& tracks, const Listed& is_listed,
                               const Describe& describe) {
  RegressionTally tally;
  std::size_t copies = 0;
  std::vector<const Entry*> listed;
  for (const std::vector<Entry>& track : tracks) {
    tally.add(track.back());
    for (const Entry& entry : track) copies += entry.copies;
    if (is_listed(track.back())) listed.push_back(&track.back());
  }
  std::stable_sort(listed.begin(), listed.end(),
                   [](const Entry* a, const Entry* b) { return urgency_of(*a) > urgency_of(*b); });
  listed.resize(std::min(listed.size(), most_listed_regressions));
  json::object out = tally.document();
  out["copies"] = copies;
  json::array& list = out["listed"].emplace_array();
  for (const Entry* entry : listed) list.push_back(describe(*entry));
  return out;
}

// The changes of level that were for the worse and still stand.
class LastingLosses {
 public:
  template <class Entry, class Describe>
  void search(const std::vector<std::vector<Entry>>& tracks, const Describe& describe) {
    for (const std::vector<Entry>& track : tracks) {
      if (track.size() < report::shortest_history) continue;
      const std::vector<report::Result> measured = measured_on(track);
      const report::Shifts shifts = shifts_among(measured);
      searched_ += shifts.configurations;
      standing_ += shifts.standing();
      const report::Shift* worst = nullptr;
      for (const report::Shift& shift : shifts.found) {
        if (shift.stands && (worst == nullptr || shift.size() > worst->size())) worst = &shift;
      }
      if (worst == nullptr) continue;
      json::object row = describe(track.back());
      row["level_change"] = to_json(*worst);
      worst_first_.emplace(worst->size(), std::move(row));
    }
  }

  json::object document() const {
    json::object out;
    out["configurations"] = searched_;
    out["regressed"] = worst_first_.size();
    out["standing_regressions"] = standing_;
    json::array& listed = out["listed"].emplace_array();
    for (const auto& loss : worst_first_) {
      if (listed.size() < most_listed_regressions) listed.emplace_back(loss.second);
    }
    return out;
  }

 private:
  std::size_t searched_ = 0, standing_ = 0;
  std::multimap<double, json::object, std::greater<>> worst_first_;
};

json::object all_regressions(const Tracks& tracks) {
  const auto regressed = [](const report::TrackEntry& entry) { return entry.judgement.regressed(); };
  const auto on_platform = [](json::object described, const records::Deployment& deployment) {
    described["hardware_id"] = platform_id(deployment);
    return described;
  };
  const auto point_row = [&](const report::TrackedPoint& one) {
    return on_platform(to_json(one), one.point->deployment);
  };
  const auto score_row = [&](const report::TrackedScore& one) {
    return on_platform(to_json(one), one.evaluation->deployment);
  };
  const auto cell_row = [](const report::TrackedCell& one) { return to_json(one); };
  json::object accuracy = regressions_among(
      tracks.scores,
      [](const report::TrackedScore& one) { return one.judgement.regressed() || one.below_threshold(); },
      score_row);
  std::size_t gated = 0, below = 0;
  for (const report::ScoreTrack& track : tracks.scores) {
    gated += track.back().margin() ? 1 : 0;
    below += track.back().below_threshold() ? 1 : 0;
  }
  accuracy["with_threshold"] = gated;
  accuracy["below_threshold"] = below;

  json::object out;
  out["performance"] = regressions_among(tracks.points, regressed, point_row);
  out["accuracy"] = std::move(accuracy);
  out["router"] = regressions_among(tracks.cells, regressed, cell_row);
  LastingLosses lasting;
  lasting.search(tracks.points, point_row);
  lasting.search(tracks.scores, score_row);
  lasting.search(tracks.cells, cell_row);
  out["lasting"] = lasting.document();
  return out;
}

json::value ci_regressions(Results& results, const Parameters&) {
  return results.kept("CiRegressions", [&] { return all_regressions(tracks_of(results)); });
}

json::array leaders_of(planning::Points points, const planning::Group& group) {
  std::map<std::size_t, const std::string*> labels;
  for (const planning::Curve& curve : group.curves) {
    for (const std::size_t place : curve.points) labels[place] = &curve.label;
  }
  json::array leaders;
  for (const std::size_t place : group.frontier) {
    const store::StoredPoint& point = points[place];
    const auto date = planning::date_of(point);
    const auto& ttft = point.summary.ttft_ms;
    const auto& power = point.summary.power;
    json::object out;
    out["point_id"] = point.id;
    out["curve_label"] = *labels.at(place);
    out["hardware"] = text_or_null(point.deployment.hardware);
    out["hardware_id"] = platform_id(point.deployment);
    out["layout_label"] = text_or_null(planning::layout_label(point.deployment));
    out["loop"] = point.pressure.loop;
    out["concurrency"] = or_null(point.pressure.concurrency);
    out["asked_requests_per_s"] = or_null(point.pressure.requests_per_s);
    out["speedup"] = or_null(point.pressure.speedup);
    out["interactivity_tokens_per_s"] = or_null(point.summary.interactivity_tokens_per_s);
    out["throughput_tokens_per_s"] = or_null(planning::frontier_throughput(point));
    out["ttft_p50_ms"] = or_null(ttft ? ttft->p50 : std::nullopt);
    out["avg_power_w"] = or_null(power && power->power_valid == true ? power->avg_power_w : std::nullopt);
    out["date"] = text_or_null(date ? iso_utc(*date) : "");
    leaders.push_back(std::move(out));
  }
  return leaders;
}

json::value ci_best(Results& results, const Parameters& parameters) {
  const planning::Points points = results.points();
  const auto given = parameters.text("study");
  const std::string wanted = given ? *given : points.empty() ? "" : default_study(results).label;
  json::array studies;
  const planning::Group* chosen = nullptr;
  for (const planning::Group& group : whole_comparison(results).groups) {
    if (group.frontier.empty()) continue;
    if (group.label == wanted || (!given && chosen == nullptr)) chosen = &group;
    if (!given) studies.emplace_back(group.label);
  }
  if (given && chosen == nullptr)
    throw NotFound(fmt::format("no study '{}' has a frontier", printable(wanted, 120)),
                   "leave the parameter out for a list of those that do");
  json::object out;
  if (!given) out["studies"] = std::move(studies);
  out["best"] = nullptr;
  if (chosen == nullptr) return out;
  const records::Point& sample = points[chosen->frontier.front()];
  json::object& best = out["best"].emplace_object();
  best["study"] = chosen->label;
  best["model"] = text_or_null(sample.deployment.model);
  best["simulated"] = sample.deployment.simulated;
  best["per_gpu"] = chosen->per_gpu;
  best["interactivity_basis"] = planning::interactivity_basis(sample);
  best["curves"] = chosen->curves.size();
  best["frontier"] = leaders_of(points, *chosen);
  return out;
}

std::vector<std::string> ci_best_targets(Results& results) {
  std::vector<std::string> targets{"/ci/best"};
  for (const planning::Group& group : whole_comparison(results).groups) {
    if (!group.frontier.empty()) targets.push_back(target_of("/ci/best", {{"study", group.label}}));
  }
  return targets;
}

}  // namespace

Routes overview_routes() {
  return {{"/ci/regressions", ci_regressions,
           [](Results&) { return std::vector<std::string>{"/ci/regressions"}; }},
          {"/ci/best", ci_best, ci_best_targets}};
}

}  // namespace wattmark::api
