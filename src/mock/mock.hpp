#pragma once

#include <functional>
#include <string>

#include "base/interrupt.hpp"
#include "mock/options.hpp"

namespace wattmark::mock {

struct Events {
  // For each worker in turn, once all listen: its options, with the ports that it got.
  std::function<void(const Options&)> on_listening;
  std::function<void(const std::string& path)> on_grpc_fixture;
};

// Simulated OpenAI-compatible workers, on this thread until `stop` is set. Throws InputError for bad options
// or fixtures, and Failure if it cannot listen.
void serve(Options options, const Events& events, const StopFlag& stop);

}  // namespace wattmark::mock
