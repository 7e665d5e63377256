#include "mock/scheduler.hpp"

#include <algorithm>
#include <utility>

namespace wattmark::mock {

Scheduler::Scheduler(const Capacity& capacity)
    : capacity_(capacity),
      lone_step_(from_ms(capacity.itl_ms)),
      cache_(capacity.cache_tokens / capacity.block_tokens) {}

bool Scheduler::is_full(Instant now) const {
  return capacity_.max_waiting && waiting_.size() >= *capacity_.max_waiting && !can_start(now);
}

void Scheduler::submit(Job& job, std::span<const Prompt> prompts, Instant ready) {
  job.prompts_ = prompts;
  job.ready_ = ready;
  if (can_start(ready)) return start(job, ready);
  job.seat_ = Job::Seat::waiting;
  job.place_ = waiting_.insert(waiting_.end(), &job);
}

void Scheduler::leave(Job& job, Instant now) {
  const auto seat = std::exchange(job.seat_, Job::Seat::none);
  if (seat == Job::Seat::waiting) waiting_.erase(job.place_);
  if (seat != Job::Seat::running) return;
  if (!has_room()) room_at_ = now;
  --running_;
}

std::optional<Instant> Scheduler::next_admission() const {
  if (waiting_.empty() || !has_room()) return std::nullopt;
  return std::max({waiting_.front()->ready_, prefill_free_at_, room_at_});
}

// A job starts when it could have, not at `now`, so a late call does not slow the engine.
void Scheduler::admit(Instant now) {
  for (auto at = next_admission(); at && *at <= now; at = next_admission()) {
    Job& job = *waiting_.front();
    waiting_.pop_front();
    start(job, *at);
  }
}

void Scheduler::start(Job& job, Instant at) {
  job.seat_ = Job::Seat::running;
  ++running_;
  Admission admission{.at = at, .prefilled_at = at};
  std::uint64_t tokens = 0;
  for (const Prompt& prompt : job.prompts_) {
    tokens += prompt.tokens;
    if (prompt.blocks.empty()) continue;
    // As in real engines, the last token is always computed: it gives the first output.
    const std::uint64_t most_blocks = (prompt.tokens - 1) / capacity_.block_tokens;
    admission.cached_tokens +=
        std::min<std::uint64_t>(cache_.use(prompt.blocks), most_blocks) * capacity_.block_tokens;
  }
  cache_counts_.query_tokens += tokens;
  cache_counts_.hit_tokens += admission.cached_tokens;
  if (admission.cached_tokens > 0) ++cache_counts_.hit_requests;
  if (capacity_.prefill_ms_per_token > 0) {
    const auto uncached = static_cast<double>(tokens - admission.cached_tokens);
    prefill_free_at_ = admission.prefilled_at = at + from_ms(capacity_.prefill_ms_per_token * uncached);
  }
  job.on_admitted(admission);
}

Duration Scheduler::step() const {
  if (running_ <= 1 || capacity_.itl_ms_per_request == 0) return lone_step_;
  return from_ms(capacity_.itl_ms + capacity_.itl_ms_per_request * static_cast<double>(running_ - 1));
}

}  // namespace wattmark::mock
