#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "store/store.hpp"

namespace wattmark::store {

struct FigureCount {
  std::uint64_t figures = 0;
  bool any_simulated = false;
};

// Of what figures() gives, by run id.
std::map<std::string, FigureCount> figure_counts(const Store& store);

}  // namespace wattmark::store
