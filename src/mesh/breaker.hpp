#pragma once

#include <atomic>
#include <mutex>

#include "base/time.hpp"
#include "mesh/config.hpp"

namespace wattmark::mesh {

// Keeps requests from a worker that keeps failing them. Threads share it; while all is well they take no
// lock.
class Breaker {
 public:
  enum class State : std::uint8_t { closed, open, half_open };
  static constexpr std::array<std::string_view, 3> state_names{"closed", "open", "half_open"};
  using Transitions = std::array<std::array<std::uint64_t, 3>, 3>;  // By state left, then state entered.

  explicit Breaker(const BreakerRules& rules) : rules_(rules) {}

  State state(Instant now);
  void record_success();
  // True if that opened it.
  bool record_failure(Instant now);
  Transitions transitions() const;

 private:
  void enter(State state);

  BreakerRules rules_;
  mutable std::mutex mutex_;
  std::atomic<State> state_{State::closed};
  std::atomic<int> failures_{0};
  int successes_ = 0;
  Instant opened_at_;
  Transitions transitions_{};
};

}  // namespace wattmark::mesh
