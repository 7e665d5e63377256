#pragma once

#include <string>
#include <vector>

#include "base/time.hpp"

namespace wattmark::records {

struct Sample {
  Duration at{};  // From the start of the point.
  double value = 0;
};

// One quantity over time. A missed reading is a missing sample.
struct Series {
  std::string name;
  std::string labels;  // As Prometheus writes them, without the braces.
  std::vector<Sample> samples;
};

}  // namespace wattmark::records
