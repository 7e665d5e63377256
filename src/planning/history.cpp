#include "planning/history.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "planning/labels.hpp"
#include "planning/likeness.hpp"
#include "records/point_key.hpp"

namespace wattmark::planning {
namespace {

using Edition = History::Edition;

std::vector<Edition> editions_of(Points points, const Places& curve) {
  std::vector<Edition> editions;
  std::map<std::optional<std::chrono::sys_days>, Edition> loose_files;
  const auto run_id = [](const records::Point& point) { return std::string_view(point.run.id); };
  for (Places& run : split_by(points, curve, run_id)) {
    std::optional<WallTime> date;
    for (const std::size_t place : run) date = std::max(date, date_of(points[place]));
    if (run.size() > 1 || !is_named_by_hash(points[run.front()].run)) {
      editions.push_back({date, std::move(run)});
      continue;
    }
    Edition& day =
        loose_files[date ? std::optional(std::chrono::floor<std::chrono::days>(*date)) : std::nullopt];
    day.date = std::max(day.date, date);
    day.places.push_back(run.front());
  }
  for (auto& [_, day] : loose_files) {
    std::ranges::sort(day.places, {}, [&](std::size_t place) {
      return std::tuple(date_of(points[place]), points[place].started_at, points[place].id);
    });
    editions.push_back(std::move(day));
  }
  return editions;
}

}  // namespace

std::string_view search_role(const records::Point& point) {
  const json::value* search = point.plan.if_contains("search");
  return search != nullptr ? string_member(*search, "role").value_or("") : "";
}

std::vector<Places> repeats_by_run(Points points, const Places& level) {
  std::vector<Places> runs;
  std::map<std::string_view, std::size_t> run_with_id;
  for (auto place = level.rbegin(); place != level.rend(); ++place) {
    const records::Point& point = points[*place];
    const bool alone = point.run.id.empty() || is_imported(point) || search_role(point) == "scout";
    const std::size_t run =
        alone ? runs.size() : run_with_id.try_emplace(point.run.id, runs.size()).first->second;
    if (run == runs.size()) runs.emplace_back();
    runs[run].push_back(*place);
  }
  std::ranges::reverse(runs);
  for (Places& run : runs) std::ranges::reverse(run);
  return runs;
}

std::size_t middle_repeat(Points points, const Places& repeats) {
  Places valid = repeats;
  std::erase_if(valid, [&](std::size_t place) { return !points[place].summary.verdict.valid; });
  if (valid.empty()) return repeats.back();
  // In an open loop the throughput is what was asked for, and only the pace tells the repeats apart.
  const auto speed = [&](std::size_t place) {
    const records::Summary& summary = points[place].summary;
    return std::pair(points[place].pressure.loop == "closed" ? summary.output_tokens_per_s
                                                             : summary.interactivity_tokens_per_s,
                     summary.output_tokens_per_s);
  };
  std::stable_sort(valid.begin(), valid.end(),
                   [&](std::size_t a, std::size_t b) { return speed(a) < speed(b); });
  return valid[(valid.size() - 1) / 2];
}

Successors superseded_repeats(Points points, const Places& curve) {
  Successors successors;
  for (const Places& level : split_into_levels(points, curve)) {
    std::vector<Places> runs = repeats_by_run(points, level);
    std::stable_partition(runs.begin(), runs.end(),
                          [&](const Places& run) { return search_role(points[run.front()]) == "scout"; });
    std::optional<std::size_t> newest, newest_valid;
    for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
      const std::size_t middle = middle_repeat(points, *run);
      const bool valid = points[middle].summary.verdict.valid;
      if (!newest) newest = middle;
      if (!newest_valid && valid) newest_valid = middle;
      const std::size_t successor = newest_valid.value_or(*newest);
      for (const std::size_t place : *run) {
        if (place != successor) successors[place] = successor;
      }
    }
  }
  return successors;
}

History::History(Points points, const Places& curve)
    : points_(points), editions_(editions_of(points, curve)) {
  std::erase_if(editions_, [&](const Edition& edition) {
    return std::ranges::none_of(edition.places,
                                [&](std::size_t place) { return points[place].summary.verdict.valid; });
  });
  const auto run_of = [&](const Edition& edition) {
    return records::Run{.id = points[edition.places.back()].run.id, .date = edition.date};
  };
  std::ranges::sort(editions_, records::is_older, run_of);
}

bool History::extends(std::size_t edition) const {
  const auto images = [&](std::size_t of) {
    std::set<std::string_view> found;
    for (const std::size_t place : editions_[of].places) found.insert(points_[place].deployment.image);
    return found;
  };
  return edition > 0 && points_[editions_[edition].places.back()].run.append_only &&
         std::ranges::includes(images(edition - 1), images(edition));
}

Places History::standing_after(std::size_t edition) const {
  const Places& own = editions_[edition].places;
  if (!extends(edition) && points_[own.front()].run.id == points_[own.back()].run.id) return own;

  Places standing;
  std::map<std::string, std::string_view> measured_again_by;  // From a point's key to a run's id.
  for (bool more = true; more; more = extends(edition--)) {
    const Places& places = editions_[edition].places;
    for (auto place = places.rbegin(); place != places.rend(); ++place) {
      const records::Point& point = points_[*place];
      std::string key = records::point_key(point);
      const auto later = measured_again_by.find(key);
      if (later != measured_again_by.end() && later->second != point.run.id) continue;
      standing.push_back(*place);
      if (point.summary.verdict.valid) measured_again_by.emplace(std::move(key), point.run.id);
    }
  }
  std::ranges::reverse(standing);
  return standing;
}

Successors History::superseded() const {
  if (editions_.empty()) return {};
  const Places standing = standing_after(editions_.size() - 1);
  const std::set<std::size_t> stands(standing.begin(), standing.end());
  std::map<std::string, std::size_t> by_key;
  std::size_t newest = standing.back();
  for (const std::size_t place : standing) {
    if (points_[place].summary.verdict.valid) newest = by_key[records::point_key(points_[place])] = place;
  }
  Successors successors;
  for (const Edition& edition : editions_) {
    for (const std::size_t place : edition.places) {
      if (stands.contains(place)) continue;
      const auto twin = by_key.find(records::point_key(points_[place]));
      successors[place] = twin == by_key.end() ? newest : twin->second;
    }
  }
  return successors;
}

}  // namespace wattmark::planning
