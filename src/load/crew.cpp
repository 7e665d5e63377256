#include "load/crew.hpp"

#include <optional>

namespace wattmark::load {

Crew::Crew(std::uint32_t threads, const Endpoint& endpoint, Instant origin, Counting counting) {
  for (std::uint32_t number = 0; number < threads; ++number) {
    threads_.emplace_back(&Crew::work, this, number, std::cref(endpoint), origin, counting);
  }
}

Crew::~Crew() {
  {
    const std::lock_guard lock(mutex_);
    dismissed_ = true;
  }
  changed_.notify_all();
  for (auto& thread : threads_) thread.join();
}

void Crew::start(Job job) {
  const std::lock_guard lock(mutex_);
  job_ = std::move(job);
  ++jobs_;
  busy_ = size();
  changed_.notify_all();
}

bool Crew::wait(Duration patience) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, patience, [&] { return busy_ == 0; });
}

std::exception_ptr Crew::fault() {
  const std::lock_guard lock(mutex_);
  return fault_;
}

void Crew::work(std::uint32_t number, const Endpoint& endpoint, Instant origin, Counting counting) {
  std::optional<net::Loop> loop;
  std::optional<Client> client;
  std::unique_lock lock(mutex_);
  for (std::uint64_t done = 0;; ++done) {
    changed_.wait(lock, [&] { return jobs_ > done || dismissed_; });
    if (jobs_ == done) break;
    lock.unlock();
    std::exception_ptr thrown;
    try {
      if (!loop) loop.emplace(net::make_fastest_poller());
      if (!client) client.emplace(*loop, endpoint, origin, counting);
      Hand hand{number, *loop, *client};
      job_(hand);
    } catch (...) {
      thrown = std::current_exception();
    }
    lock.lock();
    if (!fault_) fault_ = thrown;
    if (--busy_ == 0) changed_.notify_all();
  }
}

}  // namespace wattmark::load
