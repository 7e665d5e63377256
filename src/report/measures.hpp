#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "records/point.hpp"
#include "report/regression.hpp"

// The figures that results are compared by.
namespace wattmark::report {

// Throughput's. Each figure's tolerance is also the scale of its usual noise.
constexpr double usual_tolerance_pct = 2.5;

struct Measure {
  std::string key;  // For a point, the figure's path in point_json().
  std::string title;
  int better = 0;  // The sign of a change for the better, or 0 if neither is.
  // A smaller change does not matter. In percent or, of a share, as a difference.
  double tolerance = usual_tolerance_pct;
  std::function<std::optional<double>(const records::Point&)> of;  // Empty if no point has it.
  bool shown = true;                                               // Even if it is not judged.
  ChangeIn unit = ChangeIn::percent;
};

// In the order of a table.
const std::vector<Measure>& measures();
// Null if there is none.
const Measure* find_measure(std::string_view key);

// Of what is no point, by the measures' keys.
using KeyedFigures = std::map<std::string_view, std::optional<double>>;

std::optional<double> failed_share(std::optional<double> completed, std::optional<double> failed);

}  // namespace wattmark::report
