#pragma once

#include "sweep/search/evidence.hpp"
#include "sweep/search/planner.hpp"

namespace wattmark::sweep::search {

// From the first trial on: puts each trial where the answer is most in doubt, until a load that held is
// within the precision of the true limit. With `last_word`, it gives the best answer so far instead of a
// step.
Decision narrow(const Goal& goal, Probes probes, const Evidence& evidence, bool last_word);

}  // namespace wattmark::sweep::search
