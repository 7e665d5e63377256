#pragma once

#include <span>
#include <string>
#include <vector>

#include "store/store.hpp"

namespace wattmark::store {

// Of Store::points(), the run's own, and at least all imported ones that have the model and hardware of one
// of those or of `coming`. Some may be there twice. The others are never parsed.
std::vector<StoredPoint> rival_points(const Store& store, const std::string& run_id,
                                      std::span<const records::Point> coming);

}  // namespace wattmark::store
