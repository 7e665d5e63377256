#pragma once

#include <optional>

#include "sweep/search/evidence.hpp"

namespace wattmark::sweep::search {

// Where the margin passes 0, as the logarithm of the load.
struct Crossing {
  double at = 0;
  std::optional<double> error;  // Its standard error, if the trials can tell.
  // The trials next to it, on the sides that their signs put them. One is empty if they all agree.
  std::optional<double> below, above;
  double length_below = 0, length_above = 0;  // Of the trials near it.
};

// From a straight line through the trials near the change of sign. There must be a trial.
Crossing find_crossing(const Goal& goal, const Evidence& evidence);

}  // namespace wattmark::sweep::search
