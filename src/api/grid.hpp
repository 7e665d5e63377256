#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "api/parameters.hpp"

namespace wattmark::api {

using PlanAxes = std::vector<std::pair<std::string, std::vector<std::string>>>;

// A target for every way to take one value of each parameter. An empty value leaves its parameter out.
inline void add_grid(std::vector<std::string>& targets, std::string_view path, const Query& fixed,
                     const PlanAxes& axes, std::size_t next = 0) {
  if (next == axes.size()) return targets.push_back(target_of(path, fixed));
  for (const std::string& value : axes[next].second) {
    Query query = fixed;
    if (!value.empty()) query.emplace_back(axes[next].first, value);
    add_grid(targets, path, query, axes, next + 1);
  }
}

}  // namespace wattmark::api
