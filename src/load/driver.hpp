#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "base/interrupt.hpp"
#include "load/agent.hpp"
#include "load/pacer.hpp"

namespace wattmark::load {

// One thread's share of a phase: starts each conversation when it is due and a lane is free.
class Driver final : Dispatcher {
 public:
  Driver(Stage& stage, net::Loop& loop, Client& client, std::uint32_t thread);

  // Connects and builds the first requests, before the clock starts.
  void prepare(const StopFlag& stop);
  void run();

 private:
  struct Play {
    std::unique_ptr<Agent> root;
    Duration due{};  // From the phase's start; not used in a closed loop.
  };

  void want_to_send(Agent& agent) override;
  void on_request_end(records::Request record, Instant free_at) override;
  void on_play_end(Agent& root, Instant at) override;

  std::uint64_t share_of(std::uint64_t total) const;
  bool build_play();
  void build_ahead(Instant until);
  void start_plays();
  std::optional<Instant> next_lane_time() const;
  void start_play(Instant due, Instant could_go);
  bool done(Instant now) const;

  AgentContext context_;
  Stage& stage_;
  const Phase& phase_;
  std::uint32_t thread_;
  std::uint64_t lanes_, most_in_flight_;
  std::optional<Pacer> pacer_;

  std::deque<Play> built_;
  std::size_t built_bytes_ = 0;
  std::uint64_t plays_built_ = 0, lanes_opened_ = 0;
  bool out_of_plays_ = false, starting_ = false;

  std::vector<std::unique_ptr<Agent>> live_, ended_;
  std::deque<Instant> freed_lanes_;  // When each lane that has been used came free.
  std::deque<Agent*> waiting_for_room_;
  Mailbox::Batch finished_;
  net::Timer next_start_;
};

}  // namespace wattmark::load
