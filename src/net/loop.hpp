#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "net/poller.hpp"

namespace wattmark::net {

class Loop;

// Calls back once each time it is set, never early. It must not outlive its loop.
class Timer {
 public:
  Timer(Loop& loop, std::function<void()> on_due) : loop_(loop), on_due_(std::move(on_due)) {}
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() { cancel(); }

  void set(Instant due);
  void cancel();

 private:
  friend class Loop;
  static constexpr std::size_t unset = ~std::size_t{0};

  Loop& loop_;
  std::function<void()> on_due_;
  std::size_t place_ = unset;
};

// One thread's sockets and timers.
class Loop {
 public:
  explicit Loop(std::unique_ptr<Poller> poller);

  Poller& poller() { return *poller_; }
  static Instant now() { return std::chrono::steady_clock::now(); }

  // Waits for socket events, but not past the next timer or `longest`, and runs all that is due.
  // With `gather`, events do not end the wait: they are read together at its end.
  void step(Duration longest, bool gather = false);

 private:
  friend class Timer;
  struct Alarm {
    Instant due;
    Timer* timer;
  };

  void settle(std::size_t place, Alarm alarm);
  void remove(Timer& timer);

  std::unique_ptr<Poller> poller_;
  std::vector<Alarm> alarms_;  // A binary heap in which each timer knows its place, so it can leave early.
};

}  // namespace wattmark::net
