#include "mock/transfers.hpp"

#include <fmt/core.h>

#include "mock/handoff.hpp"
#include "mock/replies.hpp"

namespace wattmark::mock {

void Transfers::open(const std::string& key, std::string_view terms) {
  if (entries_.size() >= max_held && !entries_.contains(key))
    throw Refusal(fmt::format("{} transfers are waiting for a decode worker", max_held), 503);
  const auto place = entries_.try_emplace(key).first;
  Entry& entry = place->second;
  if (entry.stage == Stage::computing || entry.stage == Stage::ready)
    throw Refusal(fmt::format("transfer {} is in use; each request needs its own room or id", key));
  entry.stage = Stage::computing;
  entry.terms = terms;
  set_deadline(place, std::nullopt);
}

void Transfers::finish(const std::string& key, std::optional<std::uint64_t> cached_tokens, Party* producer,
                       Instant now) {
  const auto place = entries_.find(key);
  place->second.stage = Stage::ready;
  place->second.outcome = {.cached_tokens = cached_tokens};
  place->second.producer = producer;
  settle_or_hold(place, now);
}

void Transfers::fail(const std::string& key, std::string problem, Instant now) {
  const auto place = entries_.find(key);
  place->second.stage = Stage::failed;
  place->second.outcome = {500, std::move(problem)};
  place->second.producer = nullptr;
  settle_or_hold(place, now);
}

void Transfers::refuse(const std::string& key, std::string problem, Instant now) {
  if (entries_.size() >= max_held && !entries_.contains(key)) return;
  const auto place = entries_.try_emplace(key).first;
  if (place->second.stage != Stage::expected) return;
  place->second.stage = Stage::refused;
  place->second.outcome = {500, std::move(problem)};
  set_deadline(place, now + refusal_delay);
}

void Transfers::claim(const std::string& key, std::string_view terms, bool may_wait, Party& claimant,
                      Instant now) {
  if (!may_wait && !entries_.contains(key)) {
    return claimant.on_outcome(
        {400, fmt::format("prefill holds no transfer {}: it was never made, was taken, or has expired", key)},
        now);
  }
  const auto place = entries_.try_emplace(key).first;
  Entry& entry = place->second;
  if (entry.claimant != nullptr)
    return claimant.on_outcome({400, fmt::format("another request has claimed transfer {}", key)}, now);
  entry.claimant = &claimant;
  entry.claimed_terms = terms;
  if (entry.stage == Stage::expected) set_deadline(place, now + timeout_);
  if (entry.stage == Stage::ready || entry.stage == Stage::failed) settle(place, now);
}

void Transfers::withdraw(const std::string& key) {
  const auto place = entries_.find(key);
  place->second.claimant = nullptr;
  if (place->second.stage != Stage::expected) return;
  set_deadline(place, std::nullopt);
  entries_.erase(place);
}

void Transfers::expire(Instant now) {
  while (!deadlines_.empty() && deadlines_.begin()->first <= now) {
    const auto place = entries_.find(*deadlines_.begin()->second);
    Entry& entry = place->second;
    if (entry.stage == Stage::refused) {
      entry.stage = Stage::failed;
      settle_or_hold(place, now);
      continue;
    }
    const char* absent =
        entry.stage == Stage::expected ? "prefill got no request for" : "no decode worker took";
    entry.outcome = {504,
                     fmt::format("{} transfer {} within {:g} ms", absent, place->first, to_ms(timeout_))};
    settle(place, now);
  }
  if (!deadlines_.empty()) wake_(deadlines_.begin()->first);
}

void Transfers::set_deadline(Entries::iterator place, std::optional<Instant> due) {
  auto& deadline = place->second.deadline;
  if (deadline) deadlines_.erase(*deadline);
  deadline.reset();
  if (!due) return;
  deadline = deadlines_.emplace(*due, &place->first);
  if (*deadline == deadlines_.begin()) wake_(*due);
}

void Transfers::settle_or_hold(Entries::iterator place, Instant now) {
  place->second.claimant != nullptr ? settle(place, now) : set_deadline(place, now + timeout_);
}

void Transfers::settle(Entries::iterator place, Instant now) {
  set_deadline(place, std::nullopt);
  const auto node = entries_.extract(place);
  Entry& entry = node.mapped();
  if (entry.outcome.status == 200 && entry.terms != entry.claimed_terms)
    entry.outcome = {400, disagreement(entry.terms, entry.claimed_terms)};
  if (entry.outcome.status == 200) ++completed_;
  for (Party* party : {entry.producer, entry.claimant}) {
    if (party != nullptr) party->on_outcome(entry.outcome, now);
  }
}

}  // namespace wattmark::mock
