#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <queue>
#include <vector>

#include "base/random.hpp"

namespace wattmark::simulation {

// A batching engine, as a queueing model. Times are seconds.
struct Engine {
  static constexpr double unlimited = std::numeric_limits<double>::infinity();

  double slots = unlimited, queue = unlimited;  // A request that finds both full gets 503.
  double prefill_s = 0;                         // One prompt at a time, varying by 20%.
  double first_token_s = 0.1;                   // Side by side, varying by 10%.
  double step_s = 0.02, step_s_per_request = 0;
  double tokens = 200;  // From half of this to one and a half times.
  double idle_w = 0, w_per_request = 0;
};

// When things happened to one request.
struct Served {
  double sent = 0, first = 0, ended = 0;
  std::uint32_t tokens = 0;  // 0 if it was refused.
};

// One run, event by event. `slowness` stretches all the engine's times.
class Run {
 public:
  Run(const Engine& engine, double slowness, Random& random)
      : engine_(engine), slowness_(slowness), random_(random) {}

  std::vector<Served> closed_loop(std::size_t lanes, std::size_t count) && {
    served_.reserve(count);
    while (served_.size() < std::min(lanes, count)) arrive();
    while (advance(Engine::unlimited)) {
      for (; free_lanes_ > 0 && served_.size() < count; --free_lanes_) arrive();
    }
    return std::move(served_);
  }

  std::vector<Served> poisson(double rate, std::size_t count) && {
    served_.reserve(count);
    for (double due = 0; served_.size() < count; due -= std::log(random_.unit()) / rate) {
      while (advance(due)) {
      }
      arrive();
    }
    while (advance(Engine::unlimited)) {
    }
    return std::move(served_);
  }

 private:
  using Event = std::pair<double, std::size_t>;
  using Events = std::priority_queue<Event, std::vector<Event>, std::greater<>>;

  double vary(double mean, double deviation) {
    return slowness_ * mean * (1 + deviation * std::sqrt(12) * (random_.unit() - 0.5));
  }

  void arrive() {
    const std::size_t request = served_.size();
    served_.push_back({now_, now_, now_});
    if (running_ < engine_.slots) return start(request);
    if (static_cast<double>(waiting_.size()) < engine_.queue) return waiting_.push_back(request);
    timers_.emplace(now_ + refusal_s, request);
  }

  void start(std::size_t request) {
    ++running_;
    served_[request].tokens = static_cast<std::uint32_t>(engine_.tokens * (0.5 + random_.unit()));
    prefill_free_at_ = std::max(prefill_free_at_, now_) + vary(engine_.prefill_s, 0.2);
    timers_.emplace(prefill_free_at_ + vary(engine_.first_token_s, 0.1), request);
  }

  // To the next event, or to `until` if that comes first. All that decode advance by the same steps.
  bool advance(double until) {
    const double step_s =
        slowness_ * (engine_.step_s + engine_.step_s_per_request * static_cast<double>(decoding_.size()));
    const double timer_at = timers_.empty() ? Engine::unlimited : timers_.top().first;
    const double end_at =
        decoding_.empty() ? Engine::unlimited : now_ + (decoding_.top().first - steps_) * step_s;
    const double next = std::min({timer_at, end_at, until});
    if (next == Engine::unlimited) return false;
    steps_ += (next - now_) / step_s;
    now_ = next;
    if (next == until) return false;

    Events& events = next == timer_at ? timers_ : decoding_;
    const std::size_t index = events.top().second;
    events.pop();
    Served& request = served_[index];
    if (next == timer_at && request.tokens > 0) {
      request.first = now_;
      decoding_.emplace(steps_ + request.tokens - 1, index);
      return true;
    }
    request.ended = now_;
    ++free_lanes_;
    if (request.tokens == 0) return true;
    --running_;
    if (waiting_.empty()) return true;
    start(waiting_.front());
    waiting_.pop_front();
    return true;
  }

  static constexpr double refusal_s = 1;  // With the client's wait before its next request.

  const Engine& engine_;
  double slowness_;
  Random& random_;
  std::vector<Served> served_;
  std::deque<std::size_t> waiting_;
  Events timers_, decoding_;
  double now_ = 0, steps_ = 0, prefill_free_at_ = 0, running_ = 0;
  std::size_t free_lanes_ = 0;
};

}  // namespace wattmark::simulation
