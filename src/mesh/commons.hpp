#pragma once

#include <deque>

#include "mesh/admission.hpp"
#include "mesh/fleet.hpp"
#include "mesh/policy.hpp"

namespace wattmark::mesh {

// All that the router's threads share.
struct Commons {
  explicit Commons(Config settings);

  Policy& policy(Role role) { return policies[index_of(role)]; }
  // Whether a request could be served now: by a healthy worker, or by a healthy pair.
  bool can_serve(const Roster& roster) const;
  std::string metrics_page() const;

  const Config config;
  std::deque<Metrics> metrics;  // One for each loop, and the last for the monitors.
  std::deque<Policy> policies;
  Admission admission;
  Fleet fleet;
  std::atomic<bool> draining{false};
};

}  // namespace wattmark::mesh
