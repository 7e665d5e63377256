#include "report/compare/shifts.hpp"

#include <algorithm>
#include <cmath>

#include "report/point_tracks.hpp"
#include "report/point_view.hpp"

namespace wattmark::report {
namespace {

struct RunSeries {
  ResultList firsts;  // Of each run.
  std::vector<double> values;
};

RunSeries run_series(const std::vector<ResultList>& runs, const Measure& measure) {
  RunSeries series;
  for (const ResultList& run : runs) {
    const std::optional<double> mean = mean_figure(run, measure);
    if (!mean || (measure.unit == ChangeIn::percent && *mean <= 0)) continue;
    series.firsts.push_back(run.front());
    series.values.push_back(*mean);
  }
  return series;
}

void add_shifts(Shifts& shifts, const RunSeries& series, const Measure& measure, const std::string& label,
                double tolerance) {
  const std::vector<LevelChange> changes = level_changes(series.values, measure.unit, tolerance);
  for (const LevelChange& change : changes) {
    const double since = changes.back().after - change.before;
    const double loss =
        -measure.better * (measure.unit == ChangeIn::percent ? 100 * since / change.before : since);
    const bool worse = change.amount * measure.better < 0;
    shifts.found.push_back({change, label, &measure, worse ? Finding::worse : Finding::better,
                            worse && (&change == &changes.back() || loss > tolerance),
                            series.firsts[change.at], series.firsts[change.at - 1],
                            series.firsts[change.earliest - 1], series.firsts[change.latest]});
  }
}

json::object shift_place_json(const Result& result) {
  json::object out = entry_json(result);
  for (const char* key : {"valid", "last_of_day", "copies"}) out.erase(key);
  out["point_id"] = result.point != nullptr ? json::value(result.point->id) : json::value();
  return out;
}

}  // namespace

double Shift::size() const {
  // A share of failures starts from nothing, so any rise would be the largest.
  if (measure->unit == ChangeIn::points && measure->better < 0) return std::abs(amount);
  return std::abs(after - before) / std::max(before, after);
}

std::size_t Shifts::standing() const {
  return static_cast<std::size_t>(std::ranges::count(found, true, &Shift::stands));
}

Shifts find_shifts(ResultList results, const Rules& rules) {
  std::erase_if(results, [](const Result* one) { return !one->valid || !one->date || one->run.unofficial; });
  Shifts shifts;
  shifts.copies = drop_copies(results);
  std::vector<ResultList> tracks = split_by_track(std::move(results));
  ResultList newest;
  for (const ResultList& track : tracks) newest.push_back(track.back());
  const std::vector<std::string> labels = labels_of(newest);

  for (std::size_t at = 0; at < tracks.size(); ++at) {
    const Result& sample = *newest[at];
    if (!rules.same_hardware && sample.kind == Result::Kind::point && is_of_unknown_machine(*sample.point)) {
      ++shifts.of_unknown_machine;
      continue;
    }
    std::erase_if(tracks[at], [&](const Result* one) { return !is_asked_alike(*one, sample); });
    const std::vector<ResultList> runs = split_by_run(tracks[at]);
    const std::vector<const Measure*> judged = rules.judged(sample, false, [&](const Measure& measure) {
      return runs.size() >= shortest_history && run_series(runs, measure).values.size() >= shortest_history;
    });
    shifts.too_short += runs.size() < shortest_history ? 1 : 0;
    if (judged.empty()) continue;
    ++shifts.configurations;
    shifts.series += judged.size();
    shifts.simulated = shifts.simulated || sample.simulated;
    for (const Measure* measure : judged)
      add_shifts(shifts, run_series(runs, *measure), *measure, labels[at], rules.tolerance_of(*measure));
  }
  std::stable_sort(shifts.found.begin(), shifts.found.end(), [](const Shift& a, const Shift& b) {
    return records::is_older(b.first->run, a.first->run);
  });
  return shifts;
}

json::object to_json(const Shift& shift) {
  const std::string unit = shift.measure->unit == ChangeIn::percent ? "_pct" : "";
  json::object out{{"label", shift.label},
                   {"kind", name_of(shift.first->kind)},
                   {"key", shift.measure->key},
                   {"verdict", name_of(shift.finding)},
                   {"stands", shift.stands},
                   {"before", shift.before},
                   {"after", shift.after},
                   {"results_before", shift.values_before},
                   {"results_after", shift.values_after}};
  out["change" + unit] = shift.amount;
  out["low" + unit] = shift.interval.low;
  out["high" + unit] = shift.interval.high;
  out["first"] = shift_place_json(*shift.first);
  out["last_before"] = shift_place_json(*shift.last_before);
  out["surely_before"] = shift_place_json(*shift.surely_before);
  out["surely_after"] = shift_place_json(*shift.surely_after);
  return out;
}

json::object to_json(const Shifts& shifts) {
  json::object out{{"configurations", shifts.configurations}, {"series", shifts.series},
                   {"too_short", shifts.too_short},           {"hardware_unknown", shifts.of_unknown_machine},
                   {"simulated", shifts.simulated},           {"standing_regressions", shifts.standing()}};
  out["copies"] = shifts.copies;
  json::array& changes = out["changes"].emplace_array();
  for (const Shift& shift : shifts.found) changes.emplace_back(to_json(shift));
  return out;
}

}  // namespace wattmark::report
