#pragma once

#include <string_view>
#include <vector>

#include "records/point.hpp"

namespace wattmark::report {

struct Absence {
  std::string_view key;  // The figure's JSON key.
  std::string_view reason;
};

// The main figures that the point lacks.
std::vector<Absence> absences(const records::Point& point);

// Empty if the point has that figure.
std::string_view why_absent(const records::Point& point, std::string_view key);

}  // namespace wattmark::report
