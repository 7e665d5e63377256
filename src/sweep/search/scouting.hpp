#pragma once

#include "sweep/search/evidence.hpp"
#include "sweep/search/planner.hpp"

namespace wattmark::sweep::search {

// Until the first trial: climbs by short probes to a load that breaks a limit, and closes in as far as short
// probes can.
Decision scout(const Goal& goal, Probes probes, const Evidence& evidence);

// Below this, requests seldom meet, so less load cannot help.
double lightest_load(const Goal& goal, Probes probes);

// As it reads in a result.
std::string limit_at(const Goal& goal, const Level& level);

}  // namespace wattmark::sweep::search
