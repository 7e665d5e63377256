#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

#include "load/plan.hpp"
#include "records/request.hpp"

namespace wattmark::load {

// The cap on a run's tokens. A request reserves the most that it can use, and returns the rest.
class TokenBudget {
 public:
  explicit TokenBudget(std::optional<std::uint64_t> cap) : cap_(cap) {}

  bool reserve(std::uint64_t tokens);
  void settle(std::uint64_t reserved, const records::Request& request);
  bool ran_out() const { return ran_out_; }

 private:
  std::optional<std::uint64_t> cap_;
  std::atomic<std::uint64_t> used_{0};
  std::atomic<bool> ran_out_{false};
};

// Decides when one phase stops sending and when it stops waiting. Threads share it.
class Gate {
 public:
  Gate(const Extent& extent, std::optional<double> grace_s, TokenBudget& budget, std::uint64_t first_index);

  // Before any thread asks to send.
  void open(Instant start);
  Instant start() const { return start_; }

  // The request's index in the point, or empty if it may not go.
  std::optional<std::uint64_t> admit(std::uint64_t most_tokens, Instant now);
  // Tells how an admitted request ended. A server that is plainly not there halts the phase.
  void release(std::uint64_t most_tokens, const records::Request& request);
  // Ends the phase at once. The reason reads "code: explanation"; the first stands.
  void halt(std::string reason);

  bool closed(Instant now) const { return closed_.load(std::memory_order_relaxed) || now >= closes_at_; }
  bool cancels(Instant now) const { return halted_.load(std::memory_order_relaxed) || now >= cancels_at_; }
  std::optional<std::string> halt_reason() const;
  std::uint64_t admitted() const;
  std::uint64_t in_flight() const { return in_flight_.load(std::memory_order_relaxed); }

 private:
  Extent extent_;
  std::optional<double> grace_s_;
  TokenBudget& budget_;
  std::uint64_t first_index_;
  Instant start_, closes_at_ = Instant::max(), cancels_at_ = Instant::max();
  std::atomic<std::uint64_t> asked_{0}, in_flight_{0};
  std::atomic<std::uint32_t> hopeless_in_a_row_{0};
  std::atomic<bool> closed_{false}, halted_{false};
  mutable std::mutex reason_mutex_;
  std::optional<std::string> halt_reason_;
};

}  // namespace wattmark::load
