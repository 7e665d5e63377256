#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "load/client.hpp"

namespace wattmark::load {

// The sending threads of one run. Each keeps its loop and connections from phase to phase.
class Crew {
 public:
  struct Hand {
    std::uint32_t number;
    net::Loop& loop;
    Client& client;
  };
  using Job = std::function<void(Hand&)>;

  Crew(std::uint32_t threads, const Endpoint& endpoint, Instant origin, Counting counting);
  ~Crew();

  std::uint32_t size() const { return static_cast<std::uint32_t>(threads_.size()); }

  // Every thread runs the job. The last one must be finished.
  void start(Job job);
  // Whether all have finished, within `patience`.
  bool wait(Duration patience);
  // Null while no thread has thrown.
  std::exception_ptr fault();

 private:
  void work(std::uint32_t number, const Endpoint& endpoint, Instant origin, Counting counting);

  std::mutex mutex_;
  std::condition_variable changed_;
  Job job_;
  std::uint64_t jobs_ = 0;
  std::uint32_t busy_ = 0;
  bool dismissed_ = false;
  std::exception_ptr fault_;
  std::vector<std::thread> threads_;
};

}  // namespace wattmark::load
