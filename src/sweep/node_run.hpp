#pragma once

#include <string>

#include "base/interrupt.hpp"

namespace wattmark::sweep {

// This node's part in one phase of the job in `job_folder`. Rank 0 sends the load. Lines that are to stay go
// to stdout, for the submitter to pass on, and progress to stderr. False if the phase failed.
bool run_on_node(const std::string& job_folder, const std::string& phase_name, const StopFlag& stop);

}  // namespace wattmark::sweep
