#pragma once

#include <condition_variable>
#include <mutex>
#include <utility>
#include <vector>

#include "records/request.hpp"

namespace wattmark::load {

// Carries finished requests, in batches, from the sending threads to the one that counts and stores them.
class Mailbox {
 public:
  using Batch = std::vector<records::Request>;

  // Takes the batch and leaves an empty one. Waits if the reader is far behind; that shows as client lag.
  void post(Batch& batch) {
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [&] { return waiting_ < most_waiting || abandoned_; });
    waiting_ += batch.size();
    if (!abandoned_) batches_.push_back(std::move(batch));
    batch.clear();
  }

  std::vector<Batch> collect() {
    const std::lock_guard lock(mutex_);
    waiting_ = 0;
    has_room_.notify_all();
    return std::exchange(batches_, {});
  }

  // The reader has failed; senders must not wait for it.
  void abandon() {
    const std::lock_guard lock(mutex_);
    abandoned_ = true;
    has_room_.notify_all();
  }

 private:
  static constexpr std::size_t most_waiting = std::size_t{1} << 17;

  std::mutex mutex_;
  std::condition_variable has_room_;
  std::vector<Batch> batches_;
  std::size_t waiting_ = 0;
  bool abandoned_ = false;
};

}  // namespace wattmark::load
