#pragma once

#include <string>
#include <vector>

#include "report/scatter.hpp"

// What the frontier view's rulers read. The OpenAPI document has the keys.
namespace wattmark::report {

struct RulerQuery {
  std::vector<std::string> metrics;
  std::vector<std::string> series;  // By name. Empty for all.
  std::vector<double> xs;           // Empty for planning::ruler_stops().
};

// Each pair of curves at each x. A null study has none. Throws InputError for an unknown metric, or for too
// many pairs.
json::object rulers_json(const planning::Study* study, const records::Catalog& catalog,
                         const planning::FrontierQuery& common, const RulerQuery& query);

}  // namespace wattmark::report
