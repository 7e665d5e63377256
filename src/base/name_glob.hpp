#pragma once

#include <fnmatch.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace wattmark {

// Ignores letter case. A name matches itself, even if it holds brackets.
inline bool matches_a_glob(const std::vector<std::string>& globs, const std::string& name) {
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    return equal_ignoring_case(glob, name) || ::fnmatch(glob.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
  });
}

}  // namespace wattmark
