#include "net/poller.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace wattmark::net {

using namespace std::chrono_literals;

Poller::Watch& Poller::watch(int socket, SocketEvents& events) {
  if (static_cast<std::size_t>(socket) >= watches_.size()) watches_.resize(socket + 1);
  watches_[socket].events = &events;
  return watches_[socket];
}

void Poller::forget(int socket) {
  if (static_cast<std::size_t>(socket) < watches_.size()) {
    watches_[socket] = {.generation = watches_[socket].generation + 1};
  }
}

std::uint64_t Poller::token(int socket, bool flag) const {
  return std::uint64_t{watches_[socket].generation} << 32 | static_cast<std::uint64_t>(socket) << 1 |
         (flag ? 1 : 0);
}

void Poller::mark_wake(Instant deadline, bool drained) {
  woke_at_ = std::chrono::steady_clock::now();
  quiet_at_ = drained_at_;
  // Waking after the deadline means the thread was held up, perhaps after the kernel had looked.
  if (drained) drained_at_ = std::min(woke_at_, deadline);
  follow_wall_clock();
}

void Poller::follow_wall_clock() {
  // The two clocks part only when wall time is set. A reading interrupted half-way would look the same.
  constexpr Duration tolerance = 20us;
  for (Instant before = woke_at_;;) {
    const Duration wall = wall_now().time_since_epoch();
    const Instant after = std::chrono::steady_clock::now();
    const Duration ahead = wall - (before + (after - before) / 2).time_since_epoch();
    if (std::chrono::abs(ahead - wall_ahead_) <= tolerance) return;
    if (after - before <= tolerance) {
      wall_ahead_ = ahead;
      earliest_arrival_ = quiet_at_;  // Bytes stamped before the change must not seem older than they can be.
      return;
    }
    before = after;
  }
}

Instant Poller::arrival(const void* control, std::size_t length) const {
  const auto* message = static_cast<const cmsghdr*>(control);
  if (length < CMSG_LEN(sizeof(timespec)) || message->cmsg_type != SCM_TIMESTAMPNS) {
    return std::chrono::steady_clock::now();
  }
  timespec stamp{};
  std::memcpy(&stamp, CMSG_DATA(message), sizeof stamp);
  const Instant arrived(std::chrono::seconds(stamp.tv_sec) + Duration(stamp.tv_nsec) - wall_ahead_);
  if (arrived > woke_at_) return std::min(arrived, std::chrono::steady_clock::now());
  return std::max(arrived, earliest_arrival_);
}

std::unique_ptr<Poller> make_fastest_poller() {
  const char* asked = std::getenv("WATTMARK_IO");
  if (asked == nullptr || std::string_view(asked) != "epoll") {
    if (auto poller = make_uring_poller()) return poller;
  }
  return make_epoll_poller();
}

}  // namespace wattmark::net
