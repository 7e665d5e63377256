#pragma once

#include <string>

#include "sweep/search/planner.hpp"

// How a search's result reads.
namespace wattmark::sweep::search {

// The trial that stands for the answer. Null if there is none.
const Probe* best_probe(Probes probes, const Outcome& outcome);

// As docs/search.md has it.
json::object answer_json(const Goal& goal, Probes probes, const Outcome& outcome);

// One line.
std::string headline(const Goal& goal, Probes probes, const Outcome& outcome);
// What to try next; may be empty.
std::string remedy_for(Probes probes, const Outcome& outcome);
// "concurrency 8, trial: holds (ttft_ms.p99 21.40)"
std::string progress_line(const Goal& goal, const Probe& probe);
// Each probe, and then the frontier if one was traced. Ends in a newline.
std::string probe_tables(const Goal& goal, Probes probes, const Outcome& outcome);

}  // namespace wattmark::sweep::search
