#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <unordered_set>

#include "mock/claims.hpp"
#include "mock/fixture.hpp"
#include "mock/histogram.hpp"
#include "mock/options.hpp"
#include "mock/scheduler.hpp"
#include "mock/transfers.hpp"
#include "net/loop.hpp"

namespace wattmark::mock {

class Generation;

// A data-parallel rank: its scheduler, driven by the loop.
struct Rank {
  Rank(net::Loop& loop, const Capacity& capacity, std::string id);
  // Call when a job has come or gone.
  void arm() {
    if (scheduler.waiting() == 0) return;
    if (const auto due = scheduler.next_admission()) timer.set(*due);
  }

  Scheduler scheduler;
  net::Timer timer;
  std::string engine_id;
  std::uint64_t requests = 0, open_requests = 0, open_tokens = 0;
};

// One simulated worker: what all its connections share.
struct Engine {
  Engine(net::Loop& event_loop, Options settings, std::span<const Fixture> canned);

  bool has_cache() const { return options.capacity.cache_tokens > 0; }

  net::Loop& loop;
  Options options;  // With the ports that it got, and the fault now in force.
  std::span<const Fixture> fixtures;
  std::string model_json;
  Duration ttft;
  std::deque<Rank> ranks;
  net::Timer transfer_timer;
  Transfers transfers;
  Claims claims;
  std::unordered_set<Generation*> generations;

  std::uint64_t connections = 0, requests = 0, open_requests = 0, peak_open_requests = 0;
  std::uint64_t completed = 0, cancelled = 0, failed = 0, refused = 0, faults = 0;
  std::uint64_t prompt_tokens = 0, generated_tokens = 0, chunks = 0;
  std::optional<WallTime> first_request_at;
  Histogram queue_times, first_token_times, token_gaps, request_times;
};

}  // namespace wattmark::mock
