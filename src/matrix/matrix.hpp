#pragma once

#include <set>
#include <string>
#include <vector>

#include "matrix/case.hpp"
#include "matrix/host.hpp"
#include "matrix/overrides.hpp"

namespace wattmark::matrix {

constexpr std::size_t max_cases = 10'000;
constexpr std::size_t max_points = 100'000;
// Throws InputError past either.
void check_size(std::size_t cases, std::size_t points, const Location& where);

// An empty list takes all. Otherwise a case must match one of its globs.
struct Selection {
  std::vector<std::string> suites, cases;
};

// The selected cases of a matrix or of InferenceX's master config, in the file's order. The whole file is
// checked, whatever is selected. Throws InputError, also for a glob that matches nothing.
std::vector<Case> resolve(const std::string& path, const Selection& selection, const Host& host,
                          const Overrides& overrides = {});

// The same for a file that has been read, and may since have changed.
std::vector<Case> resolve_text(std::string_view text, const std::string& path, const Selection& selection,
                               const Host& host, const Overrides& overrides);

// The path of every key that a case may have, such as "benchmark.seed".
std::set<std::string> case_keys();

}  // namespace wattmark::matrix
