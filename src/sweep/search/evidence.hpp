#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "sweep/search/goal.hpp"
#include "sweep/search/probe.hpp"

namespace wattmark::sweep::search {

// How far the same run may differ from itself, as a margin, until repeats show it.
constexpr double usual_scatter = 0.02;

// What the probes at one load say together: its trials, or its scouts if it has none.
struct Level {
  double load = 0;
  bool tried = false;
  std::vector<const Probe*> probes;
  double margin = -1;                // Of the limit that is nearest to breaking, or furthest past it.
  std::optional<std::size_t> worst;  // That limit. Empty if it is the queue.
  bool surely_holds = false, surely_breaks = false;
  bool too_light = false;
};

// The scouts and trials that met no obstacle. It points into them.
struct Evidence {
  Evidence(const Goal& goal, Probes probes);

  // As Probe::margin(), but where a trial has shown the capacity, each run is held to that.
  double margin_of(const Probe& probe) const;

  std::vector<const Probe*> trials, scouts;  // In order.
  std::vector<Level> levels;                 // From the lightest.
  std::optional<double> capacity;

 private:
  double queue_margin(const Probe& probe, double rate) const;
  void weigh(const Goal& goal, double scatter, Level& level) const;
};

}  // namespace wattmark::sweep::search
