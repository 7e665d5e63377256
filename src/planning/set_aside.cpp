#include "planning/set_aside.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "planning/history.hpp"
#include "planning/likeness.hpp"

namespace wattmark::planning {
namespace {

// What became of a line's points. With a series for each run, many series share one line.
class LineFate {
 public:
  LineFate(Points points, Places line) : points_(points), line_(std::move(line)) {
    for (const Places& curve : split_into_curves(points, line_)) {
      const Successors successors = is_imported(points[curve.front()]) ? History(points, curve).superseded()
                                                                       : superseded_repeats(points, curve);
      for (const auto& [place, successor] : successors)
        successors_.emplace(&points[place], points[successor].id);
    }
    for (const std::size_t place : line_) {
      if (!points[place].summary.verdict.valid && !successors_.contains(&points[place]))
        invalid_.push_back(&points[place]);
    }
  }

  SetAside aside_from(const Series& series, Superseded superseded) const {
    SetAside found{invalid_, successors_.size()};
    std::set<const store::StoredPoint*> rows;
    for (const Row& row : series.rows) {
      rows.insert(row.point);
      found.superseded_points -= successors_.count(row.point);
    }
    if (superseded == Superseded::counted) return found;
    for (const std::size_t place : line_) {
      const auto successor = successors_.find(&points_[place]);
      if (successor != successors_.end() && !rows.contains(successor->first))
        found.superseded.emplace_back(*successor);
    }
    return found;
  }

 private:
  Points points_;
  Places line_;
  std::map<const store::StoredPoint*, store::PointId> successors_;
  std::vector<const store::StoredPoint*> invalid_;
};

// The line as the date or the runs that were asked for left it.
Places line_as_selected(Points points, Places line, const Series& series, const Selection& selection) {
  const auto of_its_runs = [&](const records::Point& point) {
    return std::ranges::any_of(series.runs, [&](const records::Run* run) { return run->id == point.run.id; });
  };
  std::erase_if(line, [&](std::size_t place) {
    return date_of(points[place]) > series.date || (!selection.runs.empty() && !of_its_runs(points[place]));
  });
  return line;
}

}  // namespace

std::vector<SetAside> set_aside(Points points, const Places& group, const Study& study,
                                const Selection& selection, Superseded superseded) {
  const std::vector<Places> lines = (selection.by_case ? split_into_curves : split_into_lines)(points, group);
  std::map<const records::Point*, const Places*> line_of;
  for (const Places& line : lines) {
    for (const std::size_t place : line) line_of.emplace(&points[place], &line);
  }
  std::map<const Places*, LineFate> whole_lines;
  std::vector<SetAside> all;
  all.reserve(study.series.size());
  for (const Series& series : study.series) {
    const Places* line = line_of.at(series.sample);
    if (series.unofficial() || (selection.dates.empty() && selection.runs.empty())) {
      all.push_back(
          whole_lines.try_emplace(line, points, *line).first->second.aside_from(series, superseded));
    } else {
      const LineFate selected(points, line_as_selected(points, *line, series, selection));
      all.push_back(selected.aside_from(series, superseded));
    }
  }
  return all;
}

}  // namespace wattmark::planning
