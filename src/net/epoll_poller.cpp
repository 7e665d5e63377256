#include <poll.h>
#include <sys/epoll.h>

#include <array>
#include <cerrno>
#include <span>
#include <thread>

#include "base/error.hpp"
#include "net/poller.hpp"

namespace wattmark::net {
namespace {

class EpollPoller final : public Poller {
 public:
  EpollPoller() : epoll_(::epoll_create1(EPOLL_CLOEXEC)) {
    if (!epoll_) throw system_failure("cannot make an event loop");
  }

  std::string_view name() const override { return "epoll"; }

  void receive(int socket, SocketEvents& events) override {
    watch(socket, events).receiving = true;
    update(socket);
  }

  void pause(int socket, bool paused) override {
    watches_[socket].receiving = !paused;
    update(socket);
  }

  void await(int socket, Readiness readiness, SocketEvents& events) override {
    watch(socket, events).awaited = readiness == Readiness::readable ? EPOLLIN : EPOLLOUT;
    update(socket);
  }

  void close(Descriptor socket) override {
    // Closing alone is not enough while a forked child still shares the socket.
    ::epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, socket.get(), nullptr);
    forget(socket.get());
  }

  void wait(Duration timeout, bool gather) override {
    const Instant deadline = std::chrono::steady_clock::now() + timeout;
    if (gather) std::this_thread::sleep_for(timeout);
    const int count = collect(gather ? Duration{} : timeout);
    if (count < 0 && errno != EINTR) throw system_failure("cannot wait for the network");
    mark_wake(deadline, count >= 0 && static_cast<std::size_t>(count) < ready_.size());
    for (const epoll_event& event : std::span(ready_.data(), std::max(count, 0))) dispatch(event);
  }

 private:
  int collect(Duration timeout) {
    const timespec limit = to_timespec(timeout);
    const int room = static_cast<int>(ready_.size());
    if (has_pwait2_) {
      const int count = ::epoll_pwait2(epoll_.get(), ready_.data(), room, &limit, nullptr);
      if (count >= 0 || (errno != ENOSYS && errno != EPERM)) return count;
      has_pwait2_ = false;
    }
    // Before Linux 5.11 epoll's own timeout is whole milliseconds.
    pollfd any{.fd = epoll_.get(), .events = POLLIN};
    ::ppoll(&any, 1, &limit, nullptr);
    return ::epoll_wait(epoll_.get(), ready_.data(), room, 0);
  }

  void update(int socket) {
    Watch& entry = watches_[socket];
    epoll_event event{.events = (entry.receiving ? EPOLLIN : 0U) | entry.awaited,
                      .data = {.u64 = token(socket)}};
    if (event.events == 0 && !entry.registered) return;
    const int change = event.events == 0 ? EPOLL_CTL_DEL : entry.registered ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
    if (::epoll_ctl(epoll_.get(), change, socket, &event) != 0) throw system_failure("cannot watch a socket");
    entry.registered = event.events != 0;
  }

  void dispatch(const epoll_event& event) {
    constexpr std::uint32_t broken = EPOLLERR | EPOLLHUP;
    const int socket = socket_of(event.data.u64);
    Watch* entry = live_watch(event.data.u64);
    if (entry != nullptr && entry->receiving && (event.events & (EPOLLIN | broken)) != 0) {
      read(socket, *entry);
      entry = live_watch(event.data.u64);
    }
    if (entry != nullptr && entry->awaited != 0 && (event.events & (entry->awaited | broken)) != 0) {
      entry->awaited = 0;
      update(socket);
      entry->events->on_ready();
    }
  }

  void read(int socket, Watch& entry) {
    alignas(cmsghdr) std::array<char, stamp_space> control{};
    iovec into{buffer_.data(), buffer_.size()};
    msghdr message{
        .msg_iov = &into, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
    const ssize_t size = ::recvmsg(socket, &message, MSG_DONTWAIT);
    if (size > 0) {
      entry.events->on_data({buffer_.data(), static_cast<std::size_t>(size)},
                            arrival(control.data(), message.msg_controllen));
    } else if (const int error = size == 0 ? 0 : errno; error != EAGAIN && error != EINTR) {
      entry.receiving = false;
      update(socket);
      entry.events->on_end(error);
    }
  }

  Descriptor epoll_;
  bool has_pwait2_ = true;
  std::array<epoll_event, 2048> ready_{};
  std::array<char, std::size_t{64} << 10> buffer_{};
};

}  // namespace

std::unique_ptr<Poller> make_epoll_poller() {
  return std::make_unique<EpollPoller>();
}

}  // namespace wattmark::net
