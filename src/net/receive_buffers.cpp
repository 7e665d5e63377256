#include "net/receive_buffers.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>

namespace wattmark::net {

// The buffers are left untouched, so that only those in use take memory.
ReceiveBuffers::ReceiveBuffers() {
  want(fewest);
  publish();
}

void ReceiveBuffers::follow_demand(unsigned events, Instant now) {
  most_events_ = std::max(most_events_, events);
  if (events > wanted_ / 2U) want(2 * wanted_);
  if (now < review_at_) return;
  if (most_events_ <= wanted_ / 4U) want(wanted_ / 2);
  most_events_ = 0;
  review_at_ = now + calm;
}

// The kernel keeps the ring's tail in the first slot's spare field.
void ReceiveBuffers::publish() {
  std::atomic_ref(ring_[0].resv).store(offers_, std::memory_order_release);
}

// An offer cannot be withdrawn, so a buffer that is no longer wanted leaves after its next use.
void ReceiveBuffers::want(int count) {
  wanted_ = static_cast<std::uint16_t>(std::clamp<int>(count, fewest, most));
  for (std::uint16_t id = 0; id < wanted_; ++id) {
    if (!in_rotation_[id]) offer(id);
    in_rotation_.set(id);
  }
}

void ReceiveBuffers::retire(std::uint16_t id) {
  in_rotation_.reset(id);
  if (in_rotation_.count() > wanted_) return;
  const std::size_t kept = (wanted_ * size + largest_page - 1) / largest_page * largest_page;
  ::madvise(reinterpret_cast<char*>(&buffers_) + kept, sizeof buffers_ - kept, MADV_DONTNEED);
}

}  // namespace wattmark::net
