#include "mesh/admission.hpp"

#include <algorithm>

namespace wattmark::mesh {

Admission::Admission(const AdmissionRules& rules, Instant now)
    : capacity_(rules.max_concurrent),
      refill_per_s_(rules.refill_per_s.value_or(capacity_)),
      queue_size_(rules.queue_size),
      tokens_(capacity_),
      refilled_at_(now) {}

std::optional<Admission::Ticket> Admission::enter(Instant now) {
  const std::lock_guard lock(mutex_);
  hand_out(now);
  if (tokens_ >= 1) {
    tokens_ -= 1;
    return admitted_ = ++issued_;
  }
  if (queue_.size() >= queue_size_) return std::nullopt;
  queue_.insert(++issued_);
  return issued_;
}

Admission::Ticket Admission::admitted_through(Instant now) {
  const std::lock_guard lock(mutex_);
  hand_out(now);
  return admitted_;
}

void Admission::leave(Ticket ticket, Instant now) {
  const std::lock_guard lock(mutex_);
  if (queue_.erase(ticket) == 0) tokens_ += 1;
  hand_out(now);
}

void Admission::hand_out(Instant now) {
  now = std::max(now, refilled_at_);  // Another thread may have read the clock later and come first.
  tokens_ = std::min(capacity_, tokens_ + refill_per_s_ * to_seconds(now - refilled_at_));
  refilled_at_ = now;
  for (; tokens_ >= 1 && !queue_.empty(); tokens_ -= 1) admitted_ = queue_.extract(queue_.begin()).value();
}

}  // namespace wattmark::mesh
