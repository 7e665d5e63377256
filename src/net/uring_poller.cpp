// Multishot receive into a shared ring of buffers: one system call reads every socket that has data.
#include <liburing.h>
#include <poll.h>

#include <atomic>
#include <cerrno>

#include "base/error.hpp"
#include "net/poller.hpp"
#include "net/receive_buffers.hpp"

namespace wattmark::net {
namespace {

class UringPoller final : public Poller {
 public:
  UringPoller() = default;
  UringPoller(const UringPoller&) = delete;
  UringPoller& operator=(const UringPoller&) = delete;

  ~UringPoller() override {
    if (!open_) return;
    // Lets cancelled receives go now, so that their sockets really close.
    ::io_uring_submit_and_get_events(&ring_);
    ::io_uring_queue_exit(&ring_);
  }

  bool open() {
    io_uring_params params{.cq_entries = 8 * ReceiveBuffers::most,
                           .flags = IORING_SETUP_CQSIZE | IORING_SETUP_SINGLE_ISSUER |
                                    IORING_SETUP_DEFER_TASKRUN | IORING_SETUP_TASKRUN_FLAG |
                                    IORING_SETUP_SUBMIT_ALL};
    open_ = ::io_uring_queue_init_params(256, &ring_, &params) == 0;
    if (!open_) return false;
    io_uring_buf_reg buffers{.ring_addr = reinterpret_cast<std::uintptr_t>(buffers_.ring().data()),
                             .ring_entries = ReceiveBuffers::most};
    return ::io_uring_register_buf_ring(&ring_, &buffers, 0) == 0;
  }

  std::string_view name() const override { return "io_uring"; }

  void receive(int socket, SocketEvents& events) override {
    watch(socket, events).receiving = true;
    io_uring_sqe* entry = next_entry();
    ::io_uring_prep_recvmsg_multishot(entry, socket, &layout_, 0);
    entry->flags |= IOSQE_BUFFER_SELECT;
    entry->buf_group = 0;
    entry->user_data = token(socket);
  }

  // `receiving` stays set until the kernel has ended the cancelled receive.
  void pause(int socket, bool paused) override {
    Watch& entry = watches_[socket];
    entry.paused = paused;
    if (paused && entry.receiving) cancel(token(socket));
    if (!paused && !entry.receiving) receive(socket, *entry.events);
  }

  void await(int socket, Readiness readiness, SocketEvents& events) override {
    const std::uint16_t mask = readiness == Readiness::readable ? POLLIN : POLLOUT;
    if (std::exchange(watch(socket, events).awaited, mask) != 0) return;
    io_uring_sqe* entry = next_entry();
    ::io_uring_prep_poll_add(entry, socket, mask);
    entry->user_data = token(socket, true);
  }

  void close(Descriptor socket) override {
    if (static_cast<std::size_t>(socket.get()) < watches_.size()) {
      if (watches_[socket.get()].receiving) cancel(token(socket.get()));
      if (watches_[socket.get()].awaited != 0) cancel(token(socket.get(), true));
    }
    forget(socket.get());
    // Entries name a socket by number, so none may still be queued when the number is freed.
    submit();
  }

  void wait(Duration timeout, bool gather) override {
    submit();
    // The kernel reads about as many sockets as it is asked for events, and at least 20.
    const bool many = gather || behind_;
    if (behind_ && !gather) timeout = {};
    const Instant deadline = std::chrono::steady_clock::now() + timeout;
    const timespec time = to_timespec(timeout);
    const __kernel_timespec limit{time.tv_sec, time.tv_nsec};
    io_uring_getevents_arg argument{.ts = reinterpret_cast<std::uintptr_t>(&limit)};
    const int result =
        ::io_uring_enter2(ring_.ring_fd, 0, many ? batch : 1, IORING_ENTER_GETEVENTS | IORING_ENTER_EXT_ARG,
                          reinterpret_cast<sigset_t*>(&argument), sizeof argument);
    if (result < 0 && result != -ETIME && result != -EINTR && result != -EBUSY && result != -EAGAIN) {
      throw Failure("cannot wait for the network: " + errno_text(-result), "set WATTMARK_IO=epoll");
    }
    const unsigned count = ::io_uring_cq_ready(&ring_);
    const unsigned state = std::atomic_ref(*ring_.sq.kflags).load(std::memory_order_relaxed);
    const bool more_waits = (state & (IORING_SQ_TASKRUN | IORING_SQ_CQ_OVERFLOW)) != 0;
    // After a batch with room to spare, whatever waits has come since.
    behind_ = more_waits && (!many || count >= batch / 2);
    mark_wake(deadline, count < buffers_.wanted() && !behind_ && !(more_waits && result == -EINTR));

    const unsigned head = *ring_.cq.khead;
    for (unsigned index = 0; index < count; ++index)
      dispatch(ring_.cq.cqes[(head + index) & ring_.cq.ring_mask]);
    ::io_uring_cq_advance(&ring_, count);
    buffers_.follow_demand(count, woke_at());
    buffers_.publish();
  }

 private:
  static constexpr unsigned batch = ReceiveBuffers::most / 2;
  static constexpr std::uint64_t cancellation = ~std::uint64_t{0} - 1;

  void submit() {
    if (::io_uring_sq_ready(&ring_) > 0) ::io_uring_submit(&ring_);
  }

  io_uring_sqe* next_entry() {
    if (::io_uring_sq_space_left(&ring_) == 0) submit();
    io_uring_sqe* entry = ::io_uring_get_sqe(&ring_);
    if (entry == nullptr) throw Failure("io_uring takes no more work", "set WATTMARK_IO=epoll");
    return entry;
  }

  void cancel(std::uint64_t target) {
    io_uring_sqe* entry = next_entry();
    ::io_uring_prep_cancel64(entry, target, 0);
    entry->user_data = cancellation;
  }

  void dispatch(const io_uring_cqe& done) {
    if (done.user_data == cancellation) return;
    if ((done.user_data & 1) == 0) {
      deliver(done);
    } else if (Watch* entry = live_watch(done.user_data)) {
      entry->awaited = 0;
      entry->events->on_ready();
    }
  }

  void deliver(const io_uring_cqe& done) {
    std::size_t size = 0;
    if ((done.flags & IORING_CQE_F_BUFFER) != 0) {
      const auto id = static_cast<std::uint16_t>(done.flags >> IORING_CQE_BUFFER_SHIFT);
      const auto* header = reinterpret_cast<const io_uring_recvmsg_out*>(buffers_.bytes(id));
      const char* control = buffers_.bytes(id) + sizeof *header;
      size = done.res > 0 ? header->payloadlen : 0;
      if (Watch* entry = live_watch(done.user_data); entry != nullptr && size > 0) {
        entry->events->on_data({control + stamp_space, size}, arrival(control, header->controllen));
      }
      buffers_.give_back(id);
    }
    if ((done.flags & IORING_CQE_F_MORE) != 0) return;
    Watch* entry = live_watch(done.user_data);
    if (entry == nullptr) return;
    if (size > 0 || done.res == -ENOBUFS || done.res == -ECANCELED) {
      buffers_.publish();
      entry->receiving = false;
      if (!entry->paused) receive(socket_of(done.user_data), *entry->events);
    } else {
      entry->receiving = false;
      entry->events->on_end(done.res < 0 ? -done.res : 0);
    }
  }

  ReceiveBuffers buffers_;
  io_uring ring_{};
  msghdr layout_{.msg_controllen = stamp_space};
  bool open_ = false, behind_ = false;
};

}  // namespace

std::unique_ptr<Poller> make_uring_poller() {
  auto poller = std::make_unique_for_overwrite<UringPoller>();
  return poller->open() ? std::move(poller) : nullptr;
}

}  // namespace wattmark::net
