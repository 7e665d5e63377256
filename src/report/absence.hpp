#pragma once

#include <cstdint>
#include <optional>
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

// Of a figure that the point lacks, or of a statistic that a figure of an imported point lacks.
std::string_view why_absent(const records::Point& point, std::string_view key);

// Its request counts, less those that its source does not give.
struct KnownCounts {
  std::optional<std::uint64_t> sent, completed, failed, unfinished;
};
KnownCounts known_counts(const records::Summary& summary);

}  // namespace wattmark::report
