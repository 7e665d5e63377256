#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "load/crew.hpp"
#include "load/phase.hpp"
#include "load/run.hpp"

namespace wattmark::load {

struct PhaseResult {
  std::optional<std::string> halt_reason;
  Observations seen;
  std::string io;  // How the sockets were read.
};

// Runs phases one after another on a crew, and hands their requests to the calling thread.
class PhaseRunner {
 public:
  struct Hooks {
    std::function<void()> on_ready;  // Just before the clock starts.
    std::function<void(std::span<const records::Request>)> on_requests;
    std::function<void(const Progress&)> on_progress;
  };

  PhaseRunner(std::uint32_t threads, const Endpoint& endpoint, Instant origin, Counting counting,
              TokenBudget& budget, const StopFlag& stop);

  PhaseResult run(const Phase& phase, const Hooks& hooks);

 private:
  void supervise(Stage& stage, const Hooks& hooks);

  const Endpoint& endpoint_;
  Instant origin_;
  TokenBudget& budget_;
  const StopFlag& stop_;
  std::uint64_t requests_sent_ = 0;
  Crew crew_;
};

}  // namespace wattmark::load
