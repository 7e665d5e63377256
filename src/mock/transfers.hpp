#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/time.hpp"

namespace wattmark::mock {

// How a transfer ended. The status is the one that its requests end with.
struct Outcome {
  int status = 200;
  std::string problem;
  std::optional<std::uint64_t> cached_tokens;
};

// Where a prefill worker's requests meet the claims of decode workers. Either may come first.
// It reads no clock: every time is passed in.
class Transfers {
 public:
  static constexpr std::size_t max_held = 100'000;
  // A real decode worker hears of a refusal well after the router does, and routers must cope with that.
  static constexpr Duration refusal_delay = std::chrono::seconds(1);

  class Party {
   public:
    virtual ~Party() = default;
    // Called once, unless the party has withdrawn.
    virtual void on_outcome(const Outcome& outcome, Instant now) = 0;
  };

  // `wake` is told when expire() is next needed.
  Transfers(Duration timeout, std::function<void(Instant)> wake)
      : timeout_(timeout), wake_(std::move(wake)) {}

  // Prefill has taken a request. Throws Refusal if its key is in use or too many transfers are held.
  void open(const std::string& key, std::string_view terms);
  // Its prompt is computed. `producer`, if any, waits for decode to take it.
  void finish(const std::string& key, std::optional<std::uint64_t> cached_tokens, Party* producer,
              Instant now);
  // It will not be computed, or its producer waits no longer.
  void fail(const std::string& key, std::string problem, Instant now);
  // Prefill turned the request away. A transfer that is open under this key is left alone.
  void refuse(const std::string& key, std::string problem, Instant now);

  // With `may_wait`, prefill need not have the request yet.
  void claim(const std::string& key, std::string_view terms, bool may_wait, Party& claimant, Instant now);
  void withdraw(const std::string& key);

  void expire(Instant now);
  std::size_t held() const { return entries_.size(); }
  std::uint64_t completed() const { return completed_; }

 private:
  enum class Stage : std::uint8_t { expected, computing, ready, refused, failed };
  using Deadlines = std::multimap<Instant, const std::string*>;
  struct Entry {
    Stage stage = Stage::expected;
    std::string terms, claimed_terms;
    Outcome outcome;
    Party *producer = nullptr, *claimant = nullptr;
    std::optional<Deadlines::iterator> deadline;
  };
  using Entries = std::unordered_map<std::string, Entry>;

  void set_deadline(Entries::iterator place, std::optional<Instant> due);
  void settle_or_hold(Entries::iterator place, Instant now);
  void settle(Entries::iterator place, Instant now);

  Duration timeout_;
  std::function<void(Instant)> wake_;
  Entries entries_;
  Deadlines deadlines_;
  std::uint64_t completed_ = 0;
};

}  // namespace wattmark::mock
