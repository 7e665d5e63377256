#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "planning/series.hpp"

namespace wattmark::planning {

// One deployment at one load level, with every time that it was measured. A chart shows the newest of those;
// a purchase must answer to them all.
struct Setup {
  const Series* series = nullptr;
  std::size_t deployment = 0;                    // Shared by the setups that differ only in their load.
  const store::StoredPoint* point = nullptr;     // The one that stands. It is valid if any repeat is.
  std::vector<const store::StoredPoint*> valid;  // Oldest first, without a search's short probes.
  // A repeat that was invalid with failed requests, in the same run as `point` or after it.
  const store::StoredPoint* failed = nullptr;

  bool queue_grew() const;  // In any valid repeat.
  // What a user got in the worst of them. Empty if any lacks the figure.
  std::optional<double> least_interactivity(Tail tail) const;
  std::optional<double> longest_ttft_s(Tail tail) const;
};

// Empty if any repeat lacks the figure.
template <class FigureOf, class IsWorse = std::less<>>
std::optional<double> worst_of_repeats(const Setup& setup, const FigureOf& figure_of, IsWorse is_worse = {}) {
  std::optional<double> worst;
  for (const store::StoredPoint* repeat : setup.valid) {
    const std::optional<double> figure = figure_of(*repeat);
    if (!figure || !std::isfinite(*figure) || *figure <= 0) return std::nullopt;
    if (!worst || is_worse(*figure, *worst)) worst = figure;
  }
  return worst;
}

bool warns_of(const records::Point& point, std::string_view code);

// Fills in `valid` and `failed` of a setup whose point is valid, from the points of its load level (oldest
// first) that `counts` admits. Imported points repeat each other only as setups_of() says.
void gather_repeats(Setup& setup, Points points, const Places& level,
                    const std::function<bool(const records::Point&)>& counts);

// Own points repeat each other through all the runs that the selection admits; imported ones within a run or,
// if each file is a run, within a day. `study` is one of prepare(points, selection).
std::vector<Setup> setups_of(Points points, const Study& study, const Selection& selection);

}  // namespace wattmark::planning
