#include "planning/likeness.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "planning/labels.hpp"

namespace wattmark::planning {
namespace {

// Empty for an official point.
std::optional<std::string_view> overlay_of(const records::Point& point) {
  return point.run.unofficial ? std::optional<std::string_view>(point.run.id) : std::nullopt;
}

std::string_view setting_of(const records::Point& point, const std::string& key) {
  const auto found = point.deployment.settings.find(key);
  return found == point.deployment.settings.end() ? std::string_view() : found->second;
}

auto group_key(const records::Point& point) {
  const auto& [kind, isl, osl, source, settings] = point.workload;
  return std::tuple_cat(
      std::tie(point.deployment.simulated, point.deployment.model, kind, source, isl, osl, settings),
      std::tuple(!gpus_known(point.deployment), interactivity_basis(point)));
}

auto line_key(const records::Point& point) {
  // Own points add up from run to run, so it takes the image and address to keep two servers apart.
  const bool own = !is_imported(point);
  return std::tuple(overlay_of(point), records::curve_key(point), own,
                    own ? setting_of(point, "image") : std::string_view(),
                    own ? setting_of(point, "url") : std::string_view(),
                    std::string_view(point.pressure.loop));
}

auto case_key(const records::Point& point) {
  const records::Deployment& d = point.deployment;
  return std::tuple_cat(std::tuple(overlay_of(point)),
                        std::tie(d.hardware, d.engine, d.precision, d.gpus, d.prefill_gpus, d.decode_gpus,
                                 point.case_name, d.settings, point.pressure.loop));
}

Namesake group_name(const records::Point& point) {
  const records::Deployment& deployment = point.deployment;
  Namesake name{
      (deployment.model.empty() ? "unknown model" : deployment.model) + ", " + label_of(point.workload),
      point.workload.settings};
  name.settings.emplace("interactivity", interactivity_basis(point));
  if (deployment.simulated) name.name += " (simulated)";
  return name;
}

}  // namespace

bool is_imported(const records::Point& point) {
  return !point.imported_from.empty();
}

bool is_agentic(const records::WorkloadShape& workload) {
  return workload.kind == "agentic" || workload.kind == "weka";
}

bool gpus_known(const records::Deployment& deployment) {
  return deployment.gpus > 0U;
}

std::string_view interactivity_basis(const records::Point& point) {
  if (!point.summary.interactivity_basis.empty()) return point.summary.interactivity_basis;
  if (!is_agentic(point.workload)) return "median_tpot";
  return point.workload.kind == "weka" ? "p90_tpot_with_ttft" : "p90_itl";
}

std::optional<WallTime> date_of(const records::Point& point) {
  if (is_imported(point) && point.run.date) return point.run.date;
  return point.started_at == WallTime() ? point.run.date : point.started_at;
}

Places oldest_first(Points points, const std::function<bool(const records::Point&)>& admits) {
  Places places;
  for (std::size_t place = 0; place < points.size(); ++place) {
    if (!admits || admits(points[place])) places.push_back(place);
  }
  std::sort(places.begin(), places.end(), [&](std::size_t a, std::size_t b) {
    return std::tie(points[a].started_at, points[a].id) < std::tie(points[b].started_at, points[b].id);
  });
  return places;
}

std::vector<Places> split_into_groups(Points points, const Places& places) {
  return split_by(points, places, &group_key);
}

std::vector<std::string> group_labels(Points points, const std::vector<Places>& groups) {
  const auto per_gpu = [&](const Places& group) { return gpus_known(points[group.front()].deployment); };
  std::vector<Namesake> names;
  std::set<std::string> per_gpu_names;
  for (const Places& group : groups) {
    names.push_back(group_name(points[group.front()]));
    if (per_gpu(group)) per_gpu_names.insert(names.back().name);
  }
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (!per_gpu(groups[i]) && per_gpu_names.contains(names[i].name)) names[i].name += ", GPU count unknown";
  }
  return distinct_labels(names);
}

std::vector<Places> split_into_lines(Points points, const Places& places) {
  return split_by(points, places, &line_key);
}

std::vector<Places> split_into_curves(Points points, const Places& places) {
  Places own, imported;
  for (const std::size_t place : places) (is_imported(points[place]) ? imported : own).push_back(place);
  std::vector<Places> curves = split_by(points, own, &case_key);
  for (Places& line : split_into_lines(points, imported)) curves.push_back(std::move(line));
  return curves;
}

std::vector<Places> split_into_levels(Points points, const Places& places) {
  return split_by(points, places, [](const records::Point& point) {
    return std::tie(point.pressure.requests_per_s, point.pressure.speedup, point.pressure.concurrency);
  });
}

}  // namespace wattmark::planning
