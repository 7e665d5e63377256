#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "records/run.hpp"
#include "report/measures.hpp"

namespace wattmark::store {
struct StoredEvaluation;
}

// A CI history may publish one measurement again under later commits. Equal figures do not prove that, and
// nor does a shared link, since a job can be run again. Both together do.
namespace wattmark::report {

// A result's image and figures. What wattmark measured itself has none: it is never a copy.
using Imprint = std::optional<std::pair<std::string, std::vector<std::optional<double>>>>;

Imprint imprint_of(const records::Point& point);
Imprint imprint_of(const store::StoredEvaluation& evaluation);
Imprint imprint_of(const KeyedFigures& imported);

// For each result of one configuration, the place of the first that it is a copy of, or else its own. A copy
// is stored under another run, with the same imprint and the link of the same CI run.
std::vector<std::size_t> originals_among(const std::vector<const records::Run*>& runs,
                                         const std::function<Imprint(std::size_t)>& imprint_at);

}  // namespace wattmark::report
