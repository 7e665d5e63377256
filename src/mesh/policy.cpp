#include "mesh/policy.hpp"

#include <algorithm>

namespace wattmark::mesh {
namespace {

constexpr auto pin_lifetime = std::chrono::hours(2);
constexpr std::size_t max_pins = 1'000'000, worthwhile_characters = 1024;

// Ties go to the worker that has waited longest for a turn, so equal workers share the work.
std::pair<int, std::uint64_t> load_then_turn(const Worker* worker) {
  return {worker->state->load, worker->state->last_turn};
}

// Reads each key once: loads fall while it looks.
template <class Key>
auto lowest_with_key(Candidates candidates, Key key) {
  std::pair best(candidates.front(), key(candidates.front()));
  for (const Worker* worker : candidates.subspan(1)) {
    if (const auto value = key(worker); value < best.second) best = {worker, value};
  }
  return best;
}

template <class Key>
const Worker& lowest(Candidates candidates, Key key) {
  return *lowest_with_key(candidates, key).first;
}

}  // namespace

Lease Policy::choose(Candidates candidates, const Cue& cue) {
  const std::lock_guard lock(mutex_);
  const Worker& chosen = pick(candidates, cue);
  chosen.state->last_turn = ++turns_;
  if (kind_ == PolicyKind::cache_aware) chosen.state->tree.insert(cue.digest, rules_.max_tree_characters);
  return Lease(chosen);
}

void Policy::forget_prompts(const Worker& worker) {
  const std::lock_guard lock(mutex_);
  worker.state->tree.clear();
}

const Worker& Policy::pick(Candidates candidates, const Cue& cue) {
  switch (kind_) {
    case PolicyKind::random:
      return *candidates[random_.below(static_cast<std::uint32_t>(candidates.size()))];
    case PolicyKind::round_robin:
      return lowest(candidates, [](const Worker* worker) { return worker->state->last_turn; });
    case PolicyKind::power_of_two:
      return lighter_of_two(candidates);
    case PolicyKind::cache_aware:
      return by_cache(candidates, cue.digest);
    case PolicyKind::prefix_hash:
      return by_hash(candidates, cue.prefix_hash);
    case PolicyKind::dp_sticky:
      if (cue.session) return by_session(candidates, *cue.session, cue.now);
  }
  return lowest(candidates, load_then_turn);
}

const Worker& Policy::lighter_of_two(Candidates candidates) {
  const auto count = static_cast<std::uint32_t>(candidates.size());
  const std::uint32_t first = random_.below(count);
  const std::array two{candidates[first], candidates[(first + 1 + random_.below(count - 1)) % count]};
  const std::int64_t a = two[0]->state->polled_tokens, b = two[1]->state->polled_tokens;
  if (a == WorkerState::unpolled || b == WorkerState::unpolled || a == b) return lowest(two, load_then_turn);
  return *two[a < b ? 0 : 1];
}

const Worker& Policy::by_cache(Candidates candidates, std::string_view digest) {
  const auto [lightest, least] = lowest_with_key(candidates, load_then_turn);
  int most = 0;
  for (const Worker* worker : candidates) most = std::max(most, worker->state->load.load());
  if (most - least.first > rules_.balance_abs_threshold &&
      most > least.first * rules_.balance_rel_threshold) {
    return *lightest;
  }
  const std::size_t total = digest_characters(digest.size());
  const auto [owner, key] = lowest_with_key(candidates, [&](const Worker* worker) {
    return std::pair(total - worker->state->tree.match(digest), load_then_turn(worker));
  });
  const std::size_t matched = total - key.first;
  if (static_cast<double>(matched) > rules_.cache_threshold * static_cast<double>(total)) return *owner;
  // A small share of a long prompt is still much prefill, and worth a little imbalance once all have work.
  const bool is_affordable =
      least.first > 0 && key.second.first <= least.first * rules_.balance_rel_threshold;
  return is_affordable && matched >= lightest->state->tree.match(digest) + worthwhile_characters ? *owner
                                                                                                 : *lightest;
}

const Worker& Policy::by_hash(Candidates candidates, std::uint64_t hash) const {
  // The nearest point clockwise; the subtraction wraps round the ring.
  const Worker& first = lowest(candidates, [hash](const Worker* worker) {
    const auto point = std::ranges::lower_bound(worker->ring_points, hash);
    return (point == worker->ring_points.end() ? worker->ring_points.front() : *point) - hash;
  });
  int total = 0;
  for (const Worker* worker : candidates) total += worker->state->load;
  const double limit = rules_.prefix_load_factor * (total + 1) / static_cast<double>(candidates.size());
  if (first.state->load <= limit) return first;
  const auto [lightest, least] = lowest_with_key(candidates, load_then_turn);
  return least.first <= limit ? *lightest : first;
}

const Worker& Policy::by_session(Candidates candidates, std::uint64_t session, Instant now) {
  while (!pins_.empty() && (now - pins_.front().used_at > pin_lifetime || pins_.size() >= max_pins)) {
    unpin(pins_.begin());
  }
  if (const auto found = pin_of_session_.find(session); found != pin_of_session_.end()) {
    const auto pin = found->second;
    const auto pinned = std::ranges::find(candidates, pin->worker.lock(), &Worker::state);
    if (pinned != candidates.end()) {
      pin->used_at = now;
      pins_.splice(pins_.end(), pins_, pin);
      return **pinned;
    }
    unpin(pin);
  }
  const Worker& chosen = lowest(candidates, [](const Worker* worker) {
    return std::pair(worker->state->sessions, load_then_turn(worker));
  });
  ++chosen.state->sessions;
  pin_of_session_[session] = pins_.insert(pins_.end(), {session, chosen.state, now});
  return chosen;
}

void Policy::unpin(std::list<Pin>::iterator pin) {
  if (const auto worker = pin->worker.lock()) --worker->sessions;
  pin_of_session_.erase(pin->session);
  pins_.erase(pin);
}

}  // namespace wattmark::mesh
