#pragma once

#include <functional>
#include <vector>

#include "base/interrupt.hpp"
#include "sweep/search/planner.hpp"

namespace wattmark::sweep::search {

// Makes one run, on a server or in a simulation. `number` counts the search's probes from 1.
using Prober = std::function<Probe(const Step& step, std::uint32_t number)>;

// Adds to `probes`, which may hold those of an earlier sitting, until the search ends or `stop` is set.
Outcome run(const Goal& goal, std::vector<Probe>& probes, const Prober& prober, const StopFlag& stop);

// That of a search that stops with these probes.
Outcome outcome_of(const Goal& goal, Probes probes);

}  // namespace wattmark::sweep::search
