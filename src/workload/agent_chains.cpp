#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

#include "workload/weka.hpp"

namespace wattmark::workload {
namespace {

bool ends_before(const Call& first, const Call& second) {
  return first.end_s <= second.latest_start_s;
}

// The earlier call to the same model that first sent the longest prefix of this call's prompt.
struct Kinship {
  std::size_t call = 0, kin = 0;
  std::uint32_t shared_blocks = 0;
};

std::vector<Kinship> find_kin(const std::vector<Call>& calls, const BlockTree& blocks) {
  std::map<std::string_view, std::unordered_map<BlockTree::Index, std::size_t>> first_senders;
  std::vector<Kinship> kinships;
  for (std::size_t call = 0; call < calls.size(); ++call) {
    auto& senders = first_senders[calls[call].model];
    BlockTree::Index at = calls[call].last_block;
    while (at != BlockTree::root && senders.try_emplace(at, call).second) at = blocks[at].parent;
    if (at != BlockTree::root) kinships.push_back({call, senders[at], blocks[at].depth});
  }
  return kinships;
}

// A call continues the chain of its kin if that chain is over by then. Those that share most choose first, so
// a side request cannot take the place of an agent's next turn. Chains come in the order of their starts.
std::vector<Agent> split_into_chains(std::vector<Call> calls, const BlockTree& blocks) {
  std::vector<std::size_t> head(calls.size());
  std::iota(head.begin(), head.end(), 0);
  std::vector<std::size_t> last = head;
  const auto head_of = [&](std::size_t call) {
    while (head[call] != call) call = head[call] = head[head[call]];
    return call;
  };
  std::vector<Kinship> kinships = find_kin(calls, blocks);
  std::ranges::stable_sort(kinships, std::greater{}, &Kinship::shared_blocks);
  for (const Kinship& kinship : kinships) {
    const std::size_t chain = head_of(kinship.kin);
    if (last[chain] > kinship.call || !ends_before(calls[last[chain]], calls[kinship.call])) continue;
    head[kinship.call] = chain;
    last[chain] = last[kinship.call];
  }

  std::map<std::size_t, Agent> by_head;
  for (std::size_t call = 0; call < calls.size(); ++call)
    by_head[head_of(call)].calls.push_back(std::move(calls[call]));
  std::vector<Agent> chains;
  chains.reserve(by_head.size());
  for (auto& [first, chain] : by_head) chains.push_back(std::move(chain));
  // A session may open with a lone request, for its title say. That is not the agent.
  if (chains.size() > 1 && chains[0].calls.size() == 1) {
    chains[1].calls.insert(chains[1].calls.begin(), std::move(chains[0].calls[0]));
    chains.erase(chains.begin());
  }
  return chains;
}

void time_calls(Agent& agent) {
  for (std::size_t i = 1; i < agent.calls.size(); ++i) {
    Call& call = agent.calls[i];
    const Call& previous = agent.calls[i - 1];
    // A recorded think time runs from the request listed before, which may be in another chain.
    const bool thought_since_previous = call.think_s && call.order == previous.order + 1;
    call.delay_s = thought_since_previous ? *call.think_s : call.start_s - previous.end_s;
  }
  agent.end_s = agent.calls.back().end_s;
}

// The child starts as long after `spawner` as it did in the recording, and holds up the first turn that began
// after its end. That turn's recorded wait was partly spent on the child, which replay must not count twice.
void attach(Agent& parent, std::vector<Call>::iterator spawner, Agent child) {
  const auto joiner = std::partition_point(
      spawner + 1, parent.calls.end(), [&](const Call& call) { return call.latest_start_s < child.end_s; });
  if (joiner != parent.calls.end())
    joiner->delay_s = std::min(joiner->delay_s, joiner->start_s - child.end_s);
  child.turns_beside = static_cast<std::uint32_t>(joiner - spawner - 1);
  child.calls.front().delay_s = child.calls.front().start_s - spawner->end_s;
  parent.end_s = std::max(parent.end_s, child.end_s);
  spawner->sub_agents.push_back(std::move(child));
}

}  // namespace

Agent assemble_agent(std::vector<Call> calls, std::vector<Delegation> delegations, const BlockTree& blocks) {
  std::vector<Agent> chains;
  if (std::ranges::adjacent_find(calls, std::not_fn(ends_before)) == calls.end()) {
    chains.push_back({.calls = std::move(calls)});
  } else {
    chains = split_into_chains(std::move(calls), blocks);
  }
  std::ranges::for_each(chains, time_calls);

  Agent agent = std::move(chains.front());
  const auto last_call_that = [&](const auto& holds) {
    return std::partition_point(agent.calls.begin() + 1, agent.calls.end(), holds) - 1;
  };
  for (Delegation& delegation : delegations) {
    const auto spawner = last_call_that([&](const Call& call) { return call.order <= delegation.after; });
    attach(agent, spawner, std::move(delegation.agent));
  }
  for (auto chain = chains.begin() + 1; chain != chains.end(); ++chain) {
    const auto spawner =
        last_call_that([&](const Call& call) { return ends_before(call, chain->calls.front()); });
    attach(agent, spawner, std::move(*chain));
  }
  return agent;
}

}  // namespace wattmark::workload
