#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "power/estimate.hpp"
#include "records/telemetry_log.hpp"

// The chain from stored samples to a figure. Callers that go on from modelled power append their own steps.
namespace wattmark::power {

struct Step {
  std::string name;
  std::optional<double> value;  // Empty for a step that only says something, such as a refusal.
  std::string unit;
  std::string input;   // The arithmetic, with its numbers.
  std::string source;  // A log, a stored field, a key of the hardware file, a flag, or the steps above.
};

using Explanation = std::vector<Step>;

// From the point's logs (there may be none) to facility watts per GPU and their band, or to the refusal.
// `modelled` is estimate() of that point and catalog.
Explanation explain(const records::Point& point, std::span<const records::TelemetryLog> logs,
                    const records::Catalog& catalog, const Derived<Estimate>& modelled);

// From the model's input on.
Explanation explain(const Estimate& estimate, const records::Catalog& catalog);

// From the point's watts to each boundary's joules per output token.
Explanation explain_boundaries(const records::Point& point, const records::Catalog& catalog,
                               const Derived<Estimate>& modelled);

// [{name, value, unit, input, source}]
json::array to_json(const Explanation& steps);

}  // namespace wattmark::power
