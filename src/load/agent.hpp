#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "load/client.hpp"
#include "load/phase.hpp"

namespace wattmark::load {

class Agent;

// What an agent needs of the thread that runs it.
class Dispatcher {
 public:
  virtual ~Dispatcher() = default;
  // Calls agent.send() now, or when there is room.
  virtual void want_to_send(Agent& agent) = 0;
  // A request ended, leaving room from `free_at` on.
  virtual void on_request_end(records::Request record, Instant free_at) = 0;
  // A root and all its sub-agents are done. It must not be destroyed during the call.
  virtual void on_play_end(Agent& root, Instant at) = 0;
};

struct AgentContext {
  Stage& stage;
  net::Loop& loop;
  Client& client;
  Dispatcher& dispatcher;
};

// Plays one chain of turns, and the sub-agents that its turns start.
class Agent final : Caller {
 public:
  // Builds its first requests, ahead of their time.
  Agent(AgentContext& context, std::unique_ptr<workload::Conversation> conversation, std::uint64_t play,
        Agent* parent = nullptr);

  // `could_go` is later than `due` when the plan itself held it back.
  void start(Instant due, Instant could_go);
  void send(Instant had_room_at);
  std::size_t built_bytes() const { return next_ ? next_->wire.size() : 0; }

  std::size_t slot = 0;  // For its owner's use.

 private:
  struct Built {
    std::string wire;
    workload::Turn turn;  // Without its prompt.
    std::uint64_t most_tokens = 0;
  };

  void on_reply(Reply& reply) override;
  std::optional<Built> build(std::string_view reply);
  void start_sub_agents(Instant at);
  void go_on(Instant from);
  bool waits_for_a_child() const;
  void finish(Instant at);

  AgentContext& context_;
  std::unique_ptr<workload::Conversation> conversation_;  // Null after its last turn is built.
  std::uint64_t play_;
  Agent* parent_;
  Agent& root_;
  std::uint32_t number_ = 0, sub_agents_started_ = 0;
  std::optional<Built> next_, after_next_;
  std::uint64_t reserved_tokens_ = 0;
  std::vector<std::unique_ptr<workload::Conversation>> to_spawn_;
  std::vector<std::unique_ptr<Agent>> children_;
  std::uint64_t turns_sent_ = 0;
  std::uint64_t joins_after_ = 0;  // Its parent waits for it once it has sent this many turns.
  bool held_by_children_ = false, finished_ = false;
  Instant due_, could_go_;
  net::Timer timer_;
};

}  // namespace wattmark::load
