#include "planning/curves.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "planning/frontier.hpp"
#include "planning/labels.hpp"

namespace wattmark::planning {
namespace {

using Points = std::span<const store::StoredPoint>;
using Places = std::vector<std::size_t>;

bool gpus_known(const records::Deployment& deployment) {
  return deployment.gpus > 0U;
}

auto group_key(const records::Point& point) {
  const auto& [kind, isl, osl, source, settings] = point.workload;
  return std::tuple_cat(
      std::tie(point.deployment.simulated, point.deployment.model, kind, source, isl, osl, settings),
      std::tuple(!gpus_known(point.deployment)));
}

auto curve_key(const records::Point& point) {
  const records::Deployment& d = point.deployment;
  return std::tie(d.hardware, d.engine, d.precision, d.gpus, d.prefill_gpus, d.decode_gpus, point.case_name,
                  d.settings, point.pressure.loop);
}

auto level_key(const records::Point& point) {
  return std::tie(point.pressure.requests_per_s, point.pressure.speedup, point.pressure.concurrency);
}

// Splits `places` by a key of their points. The parts are in the key's order and keep their own.
template <class Key>
std::vector<Places> split_by(Points points, const Places& places, Key (*key)(const records::Point&)) {
  std::map<Key, Places> by_key;
  for (const std::size_t place : places) by_key[key(points[place])].push_back(place);
  std::vector<Places> parts;
  parts.reserve(by_key.size());
  for (auto& [_, part] : by_key) parts.push_back(std::move(part));
  return parts;
}

// The newest valid run stands, not the best: picking the best would reward noise.
void mark_superseded(Points points, const Places& repeats, std::vector<Standing>& standings) {
  std::optional<std::size_t> newest, newest_valid;
  for (auto place = repeats.rbegin(); place != repeats.rend(); ++place) {
    const bool valid = points[*place].summary.verdict.valid;
    standings[*place].superseded_by = newest_valid || valid ? newest_valid : newest;
    if (!newest) newest = *place;
    if (!newest_valid && valid) newest_valid = *place;
  }
}

Places frontier_among(Points points, const Places& places, const std::vector<Standing>& standings) {
  std::vector<Candidate> candidates(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    const records::Point& point = points[places[i]];
    if (!contends(point, standings[places[i]])) continue;
    candidates[i] = {point.summary.interactivity_tokens_per_s, frontier_throughput(point)};
  }
  Places knots = pareto_frontier(candidates);
  for (std::size_t& knot : knots) knot = places[knot];
  return knots;
}

Curve make_curve(Points points, const Places& places, std::vector<Standing>& standings) {
  Curve curve;
  for (const Places& repeats : split_by(points, places, level_key)) {
    mark_superseded(points, repeats, standings);
    curve.points.insert(curve.points.end(), repeats.begin(), repeats.end());
  }
  curve.frontier = frontier_among(points, curve.points, standings);
  for (const std::size_t knot : curve.frontier) standings[knot].on_curve_frontier = true;
  return curve;
}

Namesake curve_name(const records::Point& point) {
  Namesake name{label_of(point.deployment), point.deployment.settings, point.case_name};
  name.settings.emplace("loop", point.pressure.loop);
  return name;
}

Namesake group_name(const records::Point& point) {
  const records::Deployment& deployment = point.deployment;
  Namesake name{
      (deployment.model.empty() ? "unknown model" : deployment.model) + ", " + label_of(point.workload),
      point.workload.settings};
  if (deployment.simulated) name.name += " (simulated)";
  return name;
}

void label_groups(Points points, std::vector<Group>& groups) {
  std::vector<Namesake> names;
  std::set<std::string> per_gpu_names;
  for (const Group& group : groups) {
    names.push_back(group_name(points[group.curves.front().points.front()]));
    if (group.per_gpu) per_gpu_names.insert(names.back().name);
  }
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (!groups[i].per_gpu && per_gpu_names.contains(names[i].name)) names[i].name += ", GPU count unknown";
  }
  const std::vector<std::string> labels = distinct_labels(names);
  for (std::size_t i = 0; i < groups.size(); ++i) groups[i].label = labels[i];
}

Group make_group(Points points, const Places& places, std::vector<Standing>& standings) {
  Group group{.per_gpu = gpus_known(points[places.front()].deployment)};
  std::vector<Namesake> names;
  for (const Places& members : split_by(points, places, curve_key)) {
    group.curves.push_back(make_curve(points, members, standings));
    names.push_back(curve_name(points[members.front()]));
  }
  const std::vector<std::string> labels = distinct_labels(names);
  for (std::size_t i = 0; i < labels.size(); ++i)
    group.curves[i].label = labels[i].empty() ? "server" : labels[i];

  group.frontier = frontier_among(points, places, standings);
  for (const std::size_t knot : group.frontier) standings[knot].on_frontier = true;
  return group;
}

}  // namespace

Comparison compare(std::span<const store::StoredPoint> points) {
  Places by_age(points.size());
  for (std::size_t place = 0; place < points.size(); ++place) by_age[place] = place;
  std::sort(by_age.begin(), by_age.end(), [&](std::size_t a, std::size_t b) {
    return std::tie(points[a].started_at, points[a].id) < std::tie(points[b].started_at, points[b].id);
  });

  Comparison comparison{.standings = std::vector<Standing>(points.size())};
  for (const Places& members : split_by(points, by_age, group_key)) {
    comparison.groups.push_back(make_group(points, members, comparison.standings));
  }
  label_groups(points, comparison.groups);
  return comparison;
}

bool contends(const records::Point& point, const Standing& standing) {
  return point.summary.verdict.valid && !standing.superseded_by && point.summary.interactivity_tokens_per_s &&
         frontier_throughput(point);
}

std::optional<double> per_gpu(std::optional<double> rate, const records::Deployment& deployment) {
  if (!rate || !gpus_known(deployment)) return std::nullopt;
  return *rate / *deployment.gpus;
}

std::optional<double> frontier_throughput(const records::Point& point) {
  const std::optional<double> total = point.summary.total_tokens_per_s;
  return gpus_known(point.deployment) ? per_gpu(total, point.deployment) : total;
}

}  // namespace wattmark::planning
