#include "net/loop.hpp"

#include <sys/prctl.h>

#include <algorithm>

namespace wattmark::net {

void Timer::set(Instant due) {
  if (place_ == unset) {
    place_ = loop_.alarms_.size();
    loop_.alarms_.emplace_back();
  }
  loop_.settle(place_, {due, this});
}

void Timer::cancel() {
  if (place_ != unset) loop_.remove(*this);
}

Loop::Loop(std::unique_ptr<Poller> poller) : poller_(std::move(poller)) {
  ::prctl(PR_SET_TIMERSLACK, 1UL);  // By default the kernel may wake a thread 50 µs late.
}

void Loop::step(Duration longest, bool gather) {
  const Duration timeout =
      alarms_.empty() ? longest : std::clamp(alarms_[0].due - now(), Duration{}, longest);
  poller_->wait(timeout, gather);
  // A bounded round, so that a flood of timers cannot keep the sockets from being read.
  constexpr int most_per_step = 256;
  const Instant present = now();
  for (int fired = 0; fired < most_per_step && !alarms_.empty() && alarms_[0].due <= present; ++fired) {
    Timer& timer = *alarms_[0].timer;
    remove(timer);
    timer.on_due_();
  }
}

void Loop::settle(std::size_t place, Alarm alarm) {
  const auto take_from = [&](std::size_t other) {
    alarms_[place] = alarms_[other];
    alarms_[place].timer->place_ = place;
    place = other;
  };
  while (place > 0 && alarm.due < alarms_[(place - 1) / 2].due) take_from((place - 1) / 2);
  for (std::size_t child = 2 * place + 1; child < alarms_.size(); child = 2 * place + 1) {
    if (child + 1 < alarms_.size() && alarms_[child + 1].due < alarms_[child].due) ++child;
    if (alarm.due <= alarms_[child].due) break;
    take_from(child);
  }
  alarms_[place] = alarm;
  alarm.timer->place_ = place;
}

void Loop::remove(Timer& timer) {
  const std::size_t place = std::exchange(timer.place_, Timer::unset);
  const Alarm last = alarms_.back();
  alarms_.pop_back();
  if (place < alarms_.size()) settle(place, last);
}

}  // namespace wattmark::net
