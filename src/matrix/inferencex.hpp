#pragma once

#include <vector>

#include "matrix/case.hpp"
#include "matrix/overlays.hpp"

// InferenceX's master configs say what to measure and not how to start it. Each case has one role: the user's
// command, with the case in its environment under the names that InferenceX's own scripts read.
namespace wattmark::matrix {

bool is_inferencex(const yaml::Node& root);

std::vector<Case> read_inferencex(const yaml::Node& root, Reading& reading, Overlays& overlays,
                                  const Overrides& overrides);

}  // namespace wattmark::matrix
