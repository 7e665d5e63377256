#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "base/descriptor.hpp"
#include "base/time.hpp"

namespace wattmark::net {

class SocketEvents {
 public:
  virtual ~SocketEvents() = default;
  // `arrived` is when the kernel received the last of `bytes`, which are valid only during the call.
  virtual void on_data(std::string_view /*bytes*/, Instant /*arrived*/) {}
  // The peer closed (0), or the socket failed (an errno).
  virtual void on_end(int /*error*/) {}
  virtual void on_ready() {}
};

// Waits on sockets and reads them. Events come only from inside wait(), and none comes after close().
class Poller {
 public:
  enum class Readiness { readable, writable };

  virtual ~Poller() = default;
  virtual std::string_view name() const = 0;

  // on_data from now on, then on_end.
  virtual void receive(int socket, SocketEvents& events) = 0;
  // Leaves a receiving socket's bytes in the kernel, so that TCP slows the peer. What was read already
  // is still delivered.
  virtual void pause(int socket, bool paused) = 0;
  // One on_ready.
  virtual void await(int socket, Readiness readiness, SocketEvents& events) = 0;
  virtual void close(Descriptor socket) = 0;

  // Returns at the first event, or with `gather` lets events pile up until the timeout.
  virtual void wait(Duration timeout, bool gather) = 0;

  Instant woke_at() const { return woke_at_; }
  // Whatever is being delivered now was not yet there at this time.
  Instant quiet_at() const { return quiet_at_; }

 protected:
  struct Watch {
    SocketEvents* events = nullptr;
    std::uint32_t generation = 0;  // Tells a socket from an earlier one with the same number.
    bool receiving = false, registered = false, paused = false;
    std::uint16_t awaited = 0;
  };
  static constexpr std::size_t stamp_space = CMSG_SPACE(sizeof(timespec));

  Watch& watch(int socket, SocketEvents& events);
  void forget(int socket);
  // An event's label: generation, socket and one free bit.
  std::uint64_t token(int socket, bool flag = false) const;
  static int socket_of(std::uint64_t token) { return static_cast<int>((token & 0xFFFFFFFF) >> 1); }
  // Null if the socket has been closed since.
  Watch* live_watch(std::uint64_t token) {
    Watch& found = watches_[socket_of(token)];
    return found.events != nullptr && found.generation == token >> 32 ? &found : nullptr;
  }

  // Call on waking. `deadline` is when the wait was to end; `drained` says that no event was left behind.
  void mark_wake(Instant deadline, bool drained);
  // The receive time in a control message, or the present if it has none.
  Instant arrival(const void* control, std::size_t length) const;

  std::vector<Watch> watches_;

 private:
  void follow_wall_clock();

  Instant woke_at_ = std::chrono::steady_clock::now();
  Instant quiet_at_ = woke_at_, drained_at_ = woke_at_;
  Duration wall_ahead_{};  // Kernel stamps are wall time.
  Instant earliest_arrival_{};
};

std::unique_ptr<Poller> make_epoll_poller();
// Null where the kernel is older than 6.1 or forbids io_uring. Only its own thread may use it.
std::unique_ptr<Poller> make_uring_poller();
// io_uring, unless it is unavailable or WATTMARK_IO=epoll.
std::unique_ptr<Poller> make_fastest_poller();

inline timespec to_timespec(Duration duration) {
  return {duration.count() / 1'000'000'000, duration.count() % 1'000'000'000};
}

}  // namespace wattmark::net
