#pragma once

#include <cstdint>

#include "records/point.hpp"

namespace wattmark::store {

// Rises in the order that points were begun, and is never used twice in one store.
using PointId = std::int64_t;

struct StoredPoint : records::Point {
  PointId id = 0;
};

}  // namespace wattmark::store
