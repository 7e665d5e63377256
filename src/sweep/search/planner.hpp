#pragma once

#include <optional>
#include <string>
#include <variant>

#include "sweep/search/goal.hpp"
#include "sweep/search/probe.hpp"

namespace wattmark::sweep::search {

enum class Status {
  found,
  at_max,     // The heaviest load allowed holds.
  unsettled,  // The probes ran out with the answer still wider than the precision.
  traced,     // A frontier, with no limit to find.
  nothing_holds,
  // These are causes, and come with no answer.
  server_failed,
  client_saturated,
  figure_absent,
  invalid_probe,
  token_cap,
  interrupted,
};

struct Outcome {
  Status status = Status::interrupted;
  std::optional<double> best;       // A load whose trials held every limit.
  std::optional<double> low, high;  // Between which the true limit lies.
  std::string limited_by;           // The limit that gives way first.
  std::string cause;

  // Whether the search ran its course.
  bool is_answer() const { return status <= Status::nothing_holds; }
};

using Decision = std::variant<Step, Outcome>;

// What to do after these probes. It depends on nothing else, so a search goes on from its stored probes, and
// runs on simulated time.
Decision decide(const Goal& goal, Probes probes);

}  // namespace wattmark::sweep::search
