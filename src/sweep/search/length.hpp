#pragma once

#include <cstddef>

#include "sweep/search/goal.hpp"
#include "sweep/search/probe.hpp"

// How long each probe runs.
namespace wattmark::sweep::search {

// As in a plain `load`. A closed loop's figures depend on it, so more samples come from more trials.
constexpr std::size_t rounds_of_a_trial = 10;

// `latency_s` is that of a conversation at about this load, or 0 if it is not known.
std::uint64_t conversations_for(const Goal& goal, Role role, double load, double latency_s);

// Sized by what the earlier probes show.
Step step_at(const Goal& goal, Probes earlier, Role role, double load);

// The nearest load that reads well: a whole concurrency, or a rate of three digits.
double tidy_load(const Goal& goal, double load);

}  // namespace wattmark::sweep::search
