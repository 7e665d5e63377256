#pragma once

#include <linux/io_uring.h>

#include <array>
#include <bitset>
#include <cstdint>

#include "base/time.hpp"

namespace wattmark::net {

// The ring of buffers that io_uring receives into. They are used in rotation, so the fewer there are, the
// likelier each is still in the processor's cache. Their number follows the demand, up and down.
class ReceiveBuffers {
 public:
  static constexpr std::uint16_t fewest = 64, most = 1024;
  // A longer read takes several buffers. The odd size spreads their first lines over the cache.
  static constexpr std::size_t size = 4160;
  // So long a stretch that needs few of them halves their number.
  static constexpr Duration calm = std::chrono::seconds(10);

  ReceiveBuffers();

  const std::array<io_uring_buf, most>& ring() const { return ring_; }
  // At least so many are on offer after publish().
  std::uint16_t wanted() const { return wanted_; }
  char* bytes(std::uint16_t id) { return buffers_[id].data(); }

  // The kernel filled it, and its bytes have been read.
  void give_back(std::uint16_t id) { id < wanted_ ? offer(id) : retire(id); }
  // Call after each wake-up, with the number of its events.
  void follow_demand(unsigned events, Instant now);
  // Lets the kernel see the offers.
  void publish();

 private:
  void want(int count);
  void offer(std::uint16_t id) {
    io_uring_buf& slot = ring_[offers_++ % most];
    slot.addr = reinterpret_cast<std::uintptr_t>(bytes(id));
    slot.len = size;
    slot.bid = id;
  }
  void retire(std::uint16_t id);

  // The kernel wants the ring at the start of a page, and Grace's pages are 64 KiB.
  static constexpr std::size_t largest_page = 65536;
  static_assert(most * size % largest_page == 0);
  alignas(largest_page) std::array<std::array<char, size>, most> buffers_;
  std::array<io_uring_buf, most> ring_{};
  std::uint16_t offers_ = 0, wanted_ = 0;
  unsigned most_events_ = 0;
  Instant review_at_{};
  std::bitset<most> in_rotation_;
};

}  // namespace wattmark::net
