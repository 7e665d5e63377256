#include "planning/setups.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "planning/labels.hpp"
#include "planning/likeness.hpp"
#include "planning/set_aside.hpp"
#include "records/point_key.hpp"

namespace wattmark::planning {
namespace {

Places group_behind(Points points, const Study& study, const Selection& selection) {
  const records::Point& sample = study.sample();
  const Places places = oldest_first(points, [&](const records::Point& point) {
    return point.deployment.model == sample.deployment.model && selection.admits(point);
  });
  for (Places& group : split_into_groups(points, places)) {
    if (std::ranges::any_of(group, [&](std::size_t place) { return &points[place] == &sample; }))
      return std::move(group);
  }
  return {};
}

// An imported curve runs through many layouts. An own one has just one.
std::string layout_within_curve(const records::Point& point) {
  if (!is_imported(point)) return {};
  return records::point_key({.deployment = point.deployment}) + ' ' + point.deployment.image;
}

// The points of one load level that could repeat each other.
struct Batch {
  std::size_t curve = 0, level = 0;
  Places places;
};

// For imported points a run or, if each file is a run, a day.
std::pair<std::string_view, std::string> batch_key(const records::Point& point) {
  if (!is_imported(point)) return {};
  if (is_named_by_hash(point.run)) return {{}, day_label(date_of(point))};
  return {point.run.id, {}};
}

bool imported_together(const records::Point& point, const records::Point& other) {
  return batch_key(other) == batch_key(point) && layout_within_curve(other) == layout_within_curve(point);
}

bool is_repeat_of(const records::Point& point, const records::Point& other, const Series& series,
                  const Selection& selection) {
  if (other.run.id == point.run.id && !selection.runs.empty()) return true;
  if (selection.dates.empty()) return selection.runs.empty();
  return series.date && by_end_of(date_of(other), *series.date);
}

// A failure before the last run has been mended, and a later run that got no reply met no server.
bool speaks_against(const records::Point& invalid, const records::Point& standing) {
  const records::RequestCounts& requests = invalid.summary.requests;
  const bool same_run = !invalid.run.id.empty() && invalid.run.id == standing.run.id;
  return requests.failed > 0 &&
         (same_run || (invalid.started_at > standing.started_at && requests.completed > 0));
}

}  // namespace

bool warns_of(const records::Point& point, std::string_view code) {
  return std::ranges::any_of(point.summary.verdict.warnings, [&](std::string_view warning) {
    return warning.substr(0, warning.find(':')) == code;
  });
}

bool Setup::queue_grew() const {
  return std::ranges::any_of(valid, [](const auto* repeat) { return warns_of(*repeat, "growing_queue"); });
}

std::optional<double> Setup::least_interactivity(Tail tail) const {
  return worst_of_repeats(
      *this, [&](const records::Point& repeat) { return figures_of(repeat, tail).interactivity; });
}

std::optional<double> Setup::longest_ttft_s(Tail tail) const {
  return worst_of_repeats(
      *this, [&](const records::Point& repeat) { return latency_s(repeat, repeat.summary.ttft_ms, tail); },
      std::greater<>());
}

void gather_repeats(Setup& setup, Points points, const Places& level,
                    const std::function<bool(const records::Point&)>& counts) {
  const store::StoredPoint& point = *setup.point;
  for (const std::size_t place : level) {
    const store::StoredPoint& other = points[place];
    if (&other != &point && !(is_imported(point) ? imported_together(point, other) : counts(other))) continue;
    if (other.summary.verdict.valid) {
      if (!warns_of(other, "short_probe")) setup.valid.push_back(&other);
    } else if (speaks_against(other, point)) {
      setup.failed = &other;
    }
  }
}

std::vector<Setup> setups_of(Points points, const Study& study, const Selection& selection) {
  const Places group = group_behind(points, study, selection);
  std::vector<Batch> batches;
  std::map<const store::StoredPoint*, std::size_t> batch_with;
  const std::vector<Places> curves = split_into_curves(points, group);
  for (std::size_t curve = 0; curve < curves.size(); ++curve) {
    const std::vector<Places> levels = split_into_levels(points, curves[curve]);
    for (std::size_t level = 0; level < levels.size(); ++level) {
      for (Places& places : split_by(points, levels[level], &batch_key)) {
        for (const std::size_t place : places) batch_with.emplace(&points[place], batches.size());
        batches.push_back({curve, level, std::move(places)});
      }
    }
  }

  std::vector<Setup> setups;
  std::map<std::tuple<const Series*, std::size_t, std::string>, std::size_t> deployments;
  std::set<std::pair<std::size_t, std::size_t>> taken;
  const auto add = [&](const Series& series, const store::StoredPoint* point) {
    const auto& [curve, level, repeats] = batches[batch_with.at(point)];
    const std::size_t deployment =
        deployments.try_emplace({&series, curve, layout_within_curve(*point)}, deployments.size())
            .first->second;
    if (!taken.emplace(deployment, level).second) return;
    Setup& setup = setups.emplace_back(Setup{&series, deployment, point});
    if (!point->summary.verdict.valid) return;
    gather_repeats(setup, points, repeats, [&](const records::Point& other) {
      return is_repeat_of(*point, other, series, selection);
    });
    if (!setup.valid.empty()) setup.point = setup.valid.back();
  };
  const std::vector<SetAside> aside = set_aside(points, group, study, selection, Superseded::counted);
  for (std::size_t i = 0; i < study.series.size(); ++i) {
    for (const Row& row : study.series[i].rows) add(study.series[i], row.point);
    for (const store::StoredPoint* point : aside[i].invalid) add(study.series[i], point);
  }
  return setups;
}

}  // namespace wattmark::planning
