#pragma once

#include <span>

#include "matrix/case.hpp"

namespace wattmark::sweep {

// From here on nothing is downloaded, by wattmark or by the Hugging Face libraries of the servers that it
// starts. Call it while no other thread runs.
void go_offline();

// Throws InputError, naming every model, mount and image that is not here. make_agenda() reads the traces
// and tokenizers.
void check_present(std::span<const matrix::Case> cases, bool with_containers);

}  // namespace wattmark::sweep
