#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/interrupt.hpp"

namespace wattmark::mock {

struct Options {
  std::string host = "127.0.0.1";
  std::uint16_t port = 8000;
  std::string model = "mock";
  double ttft_ms = 20;
  double itl_ms = 5;
  double itl_ms_per_request =
      0;  // Added to the gap for each other running request, as a batch slows a real engine.
  std::uint32_t default_output_tokens = 64;
  std::optional<std::uint32_t> max_context_tokens;
};

// An OpenAI-compatible server with set timing, on this thread until `stop` is set. Throws Failure if it
// cannot listen.
void serve(const Options& options, const std::function<void(std::uint16_t)>& on_listening,
           const StopFlag& stop);

}  // namespace wattmark::mock
