#pragma once

#include "matrix/block.hpp"
#include "matrix/case.hpp"

namespace wattmark::matrix {

// Reads what serves a case: the servers to start in each phase, or the URL of one that runs. Call after
// read_phases(), since a server is sized for its points.
void read_server(const Block& settings, bool simulate, Case& resolved);

// How to call a server, how long to wait for it, and where its log goes.
void read_access(const Block& settings, bool remote, Case& resolved);

}  // namespace wattmark::matrix
