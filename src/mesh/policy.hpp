#pragma once

#include <list>
#include <mutex>
#include <span>
#include <unordered_map>

#include "base/random.hpp"
#include "mesh/worker.hpp"

namespace wattmark::mesh {

// What the policies know of a request.
struct Cue {
  std::string_view digest;  // Of its text, for cache_aware.
  std::uint64_t prefix_hash = 0;
  std::optional<std::uint64_t> session;
  Instant now;
};

using Candidates = std::span<const Worker* const>;

// Chooses among the workers of one role. Threads share it: choosing and counting the load are one step, or a
// burst would all see the same idle worker.
class Policy {
 public:
  Policy(PolicyKind kind, const PolicyRules& rules, std::uint64_t seed)
      : kind_(kind), rules_(rules), random_(seed) {}

  // There must be a candidate.
  Lease choose(Candidates candidates, const Cue& cue);
  // The worker's cache was flushed.
  void forget_prompts(const Worker& worker);

 private:
  struct Pin {
    std::uint64_t session = 0;
    std::weak_ptr<WorkerState> worker;
    Instant used_at;
  };

  const Worker& pick(Candidates candidates, const Cue& cue);
  const Worker& lighter_of_two(Candidates candidates);
  const Worker& by_cache(Candidates candidates, std::string_view digest);
  const Worker& by_hash(Candidates candidates, std::uint64_t hash) const;
  const Worker& by_session(Candidates candidates, std::uint64_t session, Instant now);
  void unpin(std::list<Pin>::iterator pin);

  PolicyKind kind_;
  PolicyRules rules_;
  std::mutex mutex_;
  Random random_;
  std::uint64_t turns_ = 0;
  std::list<Pin> pins_;  // Least recently used first.
  std::unordered_map<std::uint64_t, std::list<Pin>::iterator> pin_of_session_;
};

}  // namespace wattmark::mesh
