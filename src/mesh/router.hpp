#pragma once

#include <functional>

#include "base/interrupt.hpp"
#include "mesh/config.hpp"

namespace wattmark::mesh {

struct Ports {
  std::uint16_t api = 0, prometheus = 0;
};

// Half the cores that this process may use, from 1 to 8.
std::size_t default_threads();

// Routes until `stop` is set, then lets open requests finish for the grace period. Workers that are up have
// joined by `on_listening`. Throws Failure if it cannot listen, or if a worker of the configuration never
// joins.
void serve(Config config, const std::function<void(Ports)>& on_listening, const StopFlag& stop);

}  // namespace wattmark::mesh
