#include "load/agent.hpp"

#include <algorithm>

#include "load/causes.hpp"

namespace wattmark::load {

Agent::Agent(AgentContext& context, std::unique_ptr<workload::Conversation> conversation, std::uint64_t play,
             Agent* parent)
    : context_(context),
      conversation_(std::move(conversation)),
      play_(play),
      parent_(parent),
      root_(parent != nullptr ? parent->root_ : *this),
      timer_(context.loop, [this] { context_.dispatcher.want_to_send(*this); }) {
  if (parent != nullptr) number_ = ++root_.sub_agents_started_;
  next_ = build({});
  if (parent == nullptr && conversation_ && !conversation_->needs_reply()) after_next_ = build({});
}

std::optional<Agent::Built> Agent::build(std::string_view reply) {
  auto turn = conversation_ ? conversation_->next_turn(reply) : std::nullopt;
  if (!turn) {
    conversation_.reset();
    return std::nullopt;
  }
  const Phase& phase = context_.stage.phase;
  const auto cap = turn->output_tokens ? turn->output_tokens : phase.fallback_output_tokens;
  const std::string prompt = std::move(turn->prompt_json);
  // No tokenizer makes more tokens than there are bytes.
  std::uint64_t most_tokens = turn->input_tokens ? *turn->input_tokens : prompt.size();
  if (cap) most_tokens += *cap;
  std::string wire = context_.stage.endpoint.request(prompt, cap, {phase.scope, play_, number_, turn->number},
                                                     !turn->output_tokens);
  return Built{std::move(wire), std::move(*turn), most_tokens};
}

void Agent::start(Instant due, Instant could_go) {
  if (!next_) return finish(could_go);
  due_ = due;
  could_go_ = could_go;
  context_.dispatcher.want_to_send(*this);
}

void Agent::send(Instant had_room_at) {
  Stage& stage = context_.stage;
  const Instant now = net::Loop::now();
  const auto index = stage.gate.admit(next_->most_tokens, now);
  if (!index) return;  // The phase is closing, and takes its agents with it.

  workload::Turn& turn = next_->turn;
  records::Request record{.index = *index,
                          .conversation = play_,
                          .agent = number_,
                          .turn = turn.number,
                          .warm_up = stage.phase.warm_up,
                          .due = std::min(due_, now) - stage.origin,
                          .sent = now - stage.origin,
                          .asked_input_tokens = turn.input_tokens,
                          .asked_output_tokens = turn.output_tokens,
                          .planned_cached_tokens = turn.planned_cached_tokens,
                          .send_lag = now - std::min(std::max(could_go_, had_room_at), now)};
  ++turns_sent_;
  reserved_tokens_ = next_->most_tokens;
  to_spawn_ = std::move(turn.sub_agents);
  const bool needs_reply = !after_next_ && conversation_ && conversation_->needs_reply();
  context_.client.send(std::move(next_->wire), std::move(record), needs_reply, *this);
  next_ = std::exchange(after_next_, std::nullopt);
  if (!next_ && !needs_reply) next_ = build({});
}

void Agent::on_reply(Reply& reply) {
  Stage& stage = context_.stage;
  const records::Request& record = reply.record;
  stage.gate.release(reserved_tokens_, record);
  const bool failed = record.outcome == records::Outcome::failed;
  if (failed && parent_ == nullptr && stage.phase.roots_must_succeed) {
    stage.gate.halt("warm_up_failed: a lane's lead-in failed, so its cache would be cold: " + record.error);
  }
  if (failed && record.cause == cause::context_overflow) {
    conversation_.reset();
    next_.reset();
    to_spawn_.clear();
  }
  context_.dispatcher.on_request_end(std::move(reply.record), reply.free_at);

  if (!next_ && conversation_) next_ = build(failed ? std::string_view() : reply.answer);
  if (!to_spawn_.empty()) start_sub_agents(reply.free_at);
  go_on(reply.free_at);
}

void Agent::start_sub_agents(Instant at) {
  std::erase_if(children_, [](const auto& child) { return child->finished_; });
  for (auto& conversation : std::exchange(to_spawn_, {})) {
    const std::uint64_t joins_after = turns_sent_ + conversation->turns_beside();
    Agent& child =
        *children_.emplace_back(std::make_unique<Agent>(context_, std::move(conversation), play_, this));
    child.joins_after_ = joins_after;
    child.go_on(at);
  }
}

bool Agent::waits_for_a_child() const {
  return std::ranges::any_of(children_, [&](const auto& child) {
    return !child->finished_ && (!next_ || child->joins_after_ <= turns_sent_);
  });
}

void Agent::go_on(Instant from) {
  held_by_children_ = waits_for_a_child();
  if (held_by_children_) return;
  if (!next_) return finish(from);
  due_ = could_go_ = from + next_->turn.delay;
  if (due_ > net::Loop::now()) return timer_.set(due_);
  context_.dispatcher.want_to_send(*this);
}

void Agent::finish(Instant at) {
  finished_ = true;
  if (parent_ == nullptr) return context_.dispatcher.on_play_end(*this, at);
  if (parent_->held_by_children_) parent_->go_on(at);
}

}  // namespace wattmark::load
