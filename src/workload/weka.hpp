#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "workload/block_tree.hpp"
#include "workload/entries.hpp"
#include "workload/workload.hpp"

// Weka and AgentX traces: recorded sessions of coding agents.
namespace wattmark::workload {

struct Agent;

// One request. Times are seconds from the start of the recording.
struct Call {
  BlockTree::Index last_block = BlockTree::root;
  std::uint32_t input_tokens = 0, output_tokens = 0, repeated_tokens = 0;
  std::uint32_t order = 0;   // Its place among the requests of its list, by time.
  std::uint64_t serial = 0;  // Unique among all calls.
  std::string model;
  double start_s = 0, end_s = 0;
  double latest_start_s = 0;  // Allowing for a clock that counts whole seconds.
  std::optional<double> think_s;

  double delay_s = 0;  // As `Turn::delay`, before any cap.
  std::vector<Agent> sub_agents;
};

// Calls that follow one another.
struct Agent {
  std::vector<Call> calls;
  double end_s = 0;
  std::uint32_t turns_beside = 0;  // As `Conversation::turns_beside`.
};

// A sub-agent that the trace names, and the `order` of the request listed before it.
struct Delegation {
  Agent agent;
  std::uint32_t after = 0;
};

// Makes one agent of a list of requests in time order. If any overlap, those that continue another's prompt
// form chains, and all chains but the first become sub-agents.
Agent assemble_agent(std::vector<Call> calls, std::vector<Delegation> delegations, const BlockTree& blocks);

struct AgentTrace {
  Agent root;
  std::uint32_t block_tokens = 0;
  std::shared_ptr<BlockTree> blocks;
  bool shares_ids = false;  // With the other traces that say so.
};

struct AgentTraces {
  std::vector<AgentTrace> traces;
  records::WorkloadShape shape;
  std::vector<std::string> warnings;
};

AgentTraces read_weka_file(const EntryFile& file, const Spec& spec);
// Its .json and .jsonl files, in the order of their names.
AgentTraces read_weka_folder(const Spec& spec);

std::unique_ptr<Workload> make_agentic_workload(AgentTraces traces, const Spec& spec,
                                                const Tokenizer* tokenizer);

}  // namespace wattmark::workload
