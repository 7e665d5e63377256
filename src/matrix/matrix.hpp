#pragma once

#include <string>
#include <vector>

#include "matrix/case.hpp"
#include "matrix/host.hpp"

namespace wattmark::matrix {

constexpr std::size_t max_cases = 10'000;

// An empty list takes all. Otherwise a case must match one of its globs.
struct Selection {
  std::vector<std::string> suites, cases;
};

// The selected cases, in the file's order. The whole file is checked, whatever is selected. Throws
// InputError, also for a glob that matches nothing.
std::vector<Case> resolve(const std::string& path, const Selection& selection, const Host& host);

}  // namespace wattmark::matrix
