#include "planning/series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/counted.hpp"
#include "base/text.hpp"
#include "planning/frontier.hpp"
#include "planning/history.hpp"
#include "planning/labels.hpp"
#include "planning/likeness.hpp"

namespace wattmark::planning {
namespace {

// A line's points as some run or date left them.
struct Version {
  Places places;  // The newest last.
  std::vector<std::string> notes;
};

bool is_listed(const std::vector<std::string>& names, const records::Run& run) {
  return std::ranges::any_of(names, [&](const std::string& name) { return names_run(name, run); });
}

bool wants_only_the_newest(const Selection& selection) {
  return selection.dates.empty() && selection.runs.empty() && !selection.all_runs;
}

Version imported_version(Points points, const History& history, std::size_t edition) {
  Version version{history.standing_after(edition)};
  if (edition == 0 || version.places.size() > history.editions()[edition].places.size()) return version;
  const Places before = history.standing_after(edition - 1);
  if (before.size() > version.places.size()) {
    version.notes.push_back(fmt::format("it has {}, and replaced the {} of run {}",
                                        count_and_noun(version.places.size(), "point"), before.size(),
                                        label_of(points[before.back()].run)));
  }
  return version;
}

std::vector<Version> imported_versions(Points points, const Places& line, const Selection& selection) {
  const History history(points, line);
  const std::vector<History::Edition>& editions = history.editions();
  if (editions.empty())
    return wants_only_the_newest(selection) ? std::vector<Version>{{line}} : std::vector<Version>();

  std::vector<Version> versions;
  for (std::size_t i = 0; i < editions.size(); ++i) {
    const bool newest = i + 1 == editions.size();
    const auto last_by = [&](WallTime day) {
      return by_end_of(editions[i].date, day) && (newest || !by_end_of(editions[i + 1].date, day));
    };
    const auto of_listed_run = [&](std::size_t place) {
      return is_listed(selection.runs, points[place].run);
    };
    if (selection.all_runs || (newest && wants_only_the_newest(selection)) ||
        std::ranges::any_of(selection.dates, last_by) ||
        std::ranges::any_of(editions[i].places, of_listed_run))
      versions.push_back(imported_version(points, history, i));
  }
  return versions;
}

// Own points add up from one command to the next, so a run's series is only what that run measured.
std::vector<Version> own_versions(Points points, const Places& line, const Selection& selection) {
  std::vector<Version> versions;
  const auto add = [&](const auto& admitted) {
    Places places;
    std::ranges::copy_if(line, std::back_inserter(places),
                         [&](std::size_t at) { return admitted(points[at]); });
    Successors successors;
    for (const Places& curve : split_into_curves(points, places))
      successors.merge(superseded_repeats(points, curve));
    std::erase_if(places, [&](std::size_t place) { return successors.contains(place); });
    if (!places.empty() && std::ranges::count(versions, places, &Version::places) == 0)
      versions.push_back({std::move(places)});
  };
  for (const WallTime day : selection.dates)
    add([&](const records::Point& point) { return by_end_of(date_of(point), day); });
  for (const std::string& run : selection.runs)
    add([&](const records::Point& point) { return names_run(run, point.run); });
  if (selection.all_runs || wants_only_the_newest(selection)) add([](const records::Point&) { return true; });
  return versions;
}

std::vector<Version> versions_of(Points points, const Places& line, const Selection& selection) {
  const records::Point& sample = points[line.front()];
  const auto versions = is_imported(sample) ? imported_versions : own_versions;
  if (!sample.run.unofficial || !selection.overlays || is_listed(selection.runs, sample.run))
    return versions(points, line, selection);
  return is_listed(*selection.overlays, sample.run) ? versions(points, line, {}) : std::vector<Version>();
}

Series make_series(Points points, Version version, Tail tail) {
  Series series{.sample = &points[version.places.back()], .notes = std::move(version.notes)};
  std::set<std::string_view> run_ids;
  for (const std::size_t place : version.places) {
    const records::Run& run = points[place].run;
    if (!run.id.empty() && run_ids.insert(run.id).second) series.runs.push_back(&run);
    series.date = std::max(series.date, date_of(points[place]));
  }
  std::vector<Candidate> candidates;
  for (const Places& level : split_into_levels(points, version.places)) {
    for (const std::size_t place : level) {
      if (!points[place].summary.verdict.valid) continue;
      const Row& row = series.rows.emplace_back(Row{figures_of(points[place], tail), &points[place]});
      candidates.push_back({row.interactivity, row.total});
    }
  }
  series.invalid_points = version.places.size() - series.rows.size();
  for (const std::size_t knot : pareto_frontier(candidates)) series.knots.push_back(series.rows[knot]);
  return series;
}

std::vector<Series> series_of(Points points, const Places& group, const Selection& selection) {
  std::vector<Series> found;
  std::vector<Namesake> names;
  for (const Places& line : (selection.by_case ? split_into_curves : split_into_lines)(points, group)) {
    std::vector<Version> versions = versions_of(points, line, selection);
    for (Version& version : versions) {
      const Series& series = found.emplace_back(make_series(points, std::move(version), selection.tail));
      const records::Point& sample = *series.sample;
      Namesake& name = names.emplace_back(selection.by_case && !is_imported(sample) ? case_name(sample)
                                                                                    : line_name(sample));
      if (versions.size() == 1) continue;
      name.name +=
          sample.run.id.empty() ? " of " + iso_utc(sample.started_at) : ", run " + label_of(sample.run);
    }
  }
  const std::vector<std::string> labels = distinct_labels(names);
  for (std::size_t i = 0; i < found.size(); ++i) found[i].name = labels[i].empty() ? "server" : labels[i];
  std::erase_if(found,
                [&](const Series& series) { return !any_glob_matches(selection.series, series.name); });
  std::ranges::stable_sort(found, {}, &Series::unofficial);
  return found;
}

void require_runs(Points points, const std::vector<std::string>& names, bool unofficial_only) {
  for (const std::string& name : names) {
    if (std::ranges::none_of(points, [&](const records::Point& point) {
          return names_run(name, point.run) && (point.run.unofficial || !unofficial_only);
        })) {
      throw InputError(fmt::format("no point is of {}run '{}'", unofficial_only ? "an unofficial " : "",
                                   printable(name, 80)),
                       "`wattmark plan frontier --all-runs` shows each series with its run");
    }
  }
}

}  // namespace

std::string_view Study::statistic() const {
  return is_agentic(sample().workload) ? word_for(tail) : "median";
}

std::vector<Study> prepare(Points points, const Selection& selection) {
  require_runs(points, selection.runs, false);
  if (selection.overlays) require_runs(points, *selection.overlays, true);
  const Places places =
      oldest_first(points, [&](const records::Point& point) { return selection.admits(point); });

  const std::vector<Places> groups = split_into_groups(points, places);
  const std::vector<std::string> labels = group_labels(points, groups);
  std::vector<Study> studies;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    Study study{labels[i], gpus_known(points[groups[i].front()].deployment), selection.tail,
                series_of(points, groups[i], selection)};
    if (!study.series.empty()) studies.push_back(std::move(study));
  }
  return studies;
}

}  // namespace wattmark::planning
