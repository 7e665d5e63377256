#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <span>

#include "base/time.hpp"
#include "mock/options.hpp"
#include "mock/order.hpp"
#include "mock/prefix_cache.hpp"

namespace wattmark::mock {

struct Admission {
  Instant at;
  Instant prefilled_at;
  std::uint64_t cached_tokens = 0;
};

// One rank's queue, batch and prefix cache. Prompts are prefilled one at a time, in order of arrival.
// It reads no clock: every time is passed in.
class Scheduler {
 public:
  class Job {
   public:
    virtual ~Job() = default;
    // It may leave at once.
    virtual void on_admitted(const Admission& admission) = 0;

   private:
    friend class Scheduler;
    enum class Seat : std::uint8_t { none, waiting, running };

    Seat seat_ = Seat::none;
    std::span<const Prompt> prompts_;
    Instant ready_;
    std::list<Job*>::iterator place_;
  };

  struct CacheCounts {
    std::uint64_t query_tokens = 0, hit_tokens = 0, hit_requests = 0;
  };

  explicit Scheduler(const Capacity& capacity);

  // Whether a job would find room neither in the batch nor in the queue.
  bool is_full(Instant now) const;
  // Admits or queues the job. `prompts` are those to prefill, and must last until it is admitted.
  void submit(Job& job, std::span<const Prompt> prompts, Instant ready);
  // From the queue or the batch, if it is in either.
  void leave(Job& job, Instant now);
  // When to call admit(). Empty while the queue is empty or the batch is full.
  std::optional<Instant> next_admission() const;
  void admit(Instant now);

  // The gap between tokens at the present load.
  Duration step() const;

  std::size_t running() const { return running_; }
  std::size_t waiting() const { return waiting_.size(); }
  const CacheCounts& cache_counts() const { return cache_counts_; }
  PrefixCache& cache() { return cache_; }

 private:
  bool has_room() const { return !capacity_.max_running || running_ < *capacity_.max_running; }
  bool can_start(Instant now) const { return waiting_.empty() && has_room() && prefill_free_at_ <= now; }
  void start(Job& job, Instant at);

  Capacity capacity_;
  Duration lone_step_;
  PrefixCache cache_;
  CacheCounts cache_counts_;
  std::list<Job*> waiting_;
  std::size_t running_ = 0;
  Instant prefill_free_at_ = Instant::min(), room_at_ = Instant::min();
};

}  // namespace wattmark::mock
