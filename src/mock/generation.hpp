#pragma once

#include <cstdint>
#include <limits>

#include "mock/engine.hpp"
#include "mock/wording.hpp"
#include "net/server.hpp"

namespace wattmark::mock {

// Plays one request at a time on a connection: hand-off, queue, tokens. Due times count from the request's
// arrival, so lateness never adds up.
class Generation final : Scheduler::Job, Transfers::Party {
 public:
  Generation(Engine& engine, net::Reply& reply);
  ~Generation() override;

  void start(const net::HttpRequest& request, Endpoint endpoint, Instant arrived);
  // The engine's fault has been switched.
  void follow_fault(Instant now);

 private:
  // Decode claims its transfer before it queues; SGLang's prefill holds its reply until it is claimed.
  enum class Stage : std::uint8_t { idle, claiming, queued, running, holding };
  static constexpr std::uint32_t never = std::numeric_limits<std::uint32_t>::max();

  void accept(const net::HttpRequest& request, Endpoint endpoint);
  std::uint32_t choose_rank(const net::HttpRequest& request) const;
  void offer_transfer(const net::HttpRequest& request, std::uint32_t rank);
  void draw_fault();
  void enqueue(Instant ready);
  void on_admitted(const Admission& admission) override;
  void on_outcome(const Outcome& outcome, Instant now) override;

  Duration gap() const;
  void emit();
  void count_streamed(std::uint64_t steps);
  void hand_over(Instant now);
  void write(std::string_view events, bool last);
  void finish(std::string& events, Instant now);
  void end(std::uint64_t& counter, std::string_view for_decode, Instant now);
  std::uint64_t tokens_held() const {
    return order_.prompt_tokens + std::uint64_t{tokens_} * order_.choices();
  }

  Engine& engine_;
  net::Reply& reply_;
  net::Timer timer_;
  Rank* rank_ = nullptr;
  const Fixture* fixture_ = nullptr;
  Instant due_;
  std::uint32_t next_token_ = 0, tokens_ = 0, halt_at_ = never;
  Stage stage_ = Stage::idle;
  bool streaming_ = false, began_ = false, dies_ = false, owns_transfer_ = false;
  int status_ = 200;
  Instant arrived_, ready_;
  Claims::Line* claim_ = nullptr;
  std::optional<std::uint64_t> cached_tokens_;
  Order order_;
  Wording wording_;
};

}  // namespace wattmark::mock
