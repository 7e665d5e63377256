#pragma once

#include <mutex>
#include <set>

#include "base/time.hpp"
#include "mesh/config.hpp"

namespace wattmark::mesh {

// A bucket of tokens with one queue before it, first come first served. Threads share it.
class Admission {
 public:
  using Ticket = std::uint64_t;

  Admission(const AdmissionRules& rules, Instant now);

  bool is_on() const { return capacity_ > 0; }
  // Empty if there is neither a token nor room in the queue.
  std::optional<Ticket> enter(Instant now);
  // Every ticket up to this one has its token.
  Ticket admitted_through(Instant now);
  // Gives back the token, or the place in the queue.
  void leave(Ticket ticket, Instant now);

 private:
  void hand_out(Instant now);

  double capacity_, refill_per_s_;
  std::size_t queue_size_;
  std::mutex mutex_;
  double tokens_;
  Instant refilled_at_;
  Ticket issued_ = 0, admitted_ = 0;
  std::set<Ticket> queue_;
};

}  // namespace wattmark::mesh
