#pragma once

#include "base/interrupt.hpp"
#include "mesh/worker.hpp"

// Blocking questions to one worker. Each throws Failure if there is no usable answer yet.
namespace wattmark::mesh {

constexpr int max_dp_size = 1024;

struct Asking {
  const WorkerSpec& spec;
  const net::Route& route;
  const StopFlag& stop;
};

void probe_health(const Asking& asking);

// Throws InputError if the worker is not what it was given as, which waiting will not mend.
Facts discover(const Asking& asking, const Config& config);

// The body of /get_load.
std::string fetch_load(const Asking& asking);
// The sum of a /get_load reply, or the part of one rank if the reply names ranks.
std::optional<std::int64_t> tokens_in_load(std::string_view reply, std::optional<int> rank);

}  // namespace wattmark::mesh
