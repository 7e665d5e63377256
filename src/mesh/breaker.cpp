#include "mesh/breaker.hpp"

namespace wattmark::mesh {

Breaker::State Breaker::state(Instant now) {
  if (const State seen = state_; seen != State::open) return seen;
  const std::lock_guard lock(mutex_);
  if (state_ == State::open && now - opened_at_ >= from_seconds(rules_.timeout_s)) enter(State::half_open);
  return state_;
}

void Breaker::record_success() {
  if (state_ == State::closed && failures_ == 0) return;
  const std::lock_guard lock(mutex_);
  failures_ = 0;
  if (state_ == State::half_open && ++successes_ >= rules_.success_threshold) enter(State::closed);
}

bool Breaker::record_failure(Instant now) {
  if (rules_.disabled) return false;
  const std::lock_guard lock(mutex_);
  if (state_ == State::open || (state_ == State::closed && ++failures_ < rules_.failure_threshold))
    return false;
  opened_at_ = now;
  enter(State::open);
  return true;
}

Breaker::Transitions Breaker::transitions() const {
  const std::lock_guard lock(mutex_);
  return transitions_;
}

void Breaker::enter(State state) {
  ++transitions_[index_of(state_.exchange(state))][index_of(state)];
  failures_ = successes_ = 0;
}

}  // namespace wattmark::mesh
