#include "workload/weka.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "base/folder.hpp"
#include "base/sha256.hpp"
#include "base/text.hpp"
#include "workload/file_rules.hpp"

namespace wattmark::workload {
namespace {

constexpr std::uint32_t usual_block_tokens = 64;

std::uint32_t blocks_covering(std::uint32_t tokens, std::uint32_t block_tokens) {
  return (tokens + block_tokens - 1) / block_tokens;
}

bool is_sub_agent(const Entry& entry) {
  const std::string_view type = entry.text("type").value_or("n");
  if (type == "n" || type == "s" || type == "subagent") return type == "subagent";
  entry.reject(fmt::format("a request has the type '{}'", printable(type, 40)), "use 'n', 's' or 'subagent'");
}

double time_of(const Entry& entry) {
  entry.require("t");
  return *entry.number("t");
}

std::uint64_t largest_context(const Entry& agent) {
  std::uint64_t largest = 0;
  agent.require("requests");
  for (const Entry& entry : agent.objects("requests")) {
    if (is_sub_agent(entry)) {
      largest = std::max(largest, largest_context(entry));
      continue;
    }
    entry.require("in");
    entry.require("out");
    largest = std::max<std::uint64_t>(largest, *entry.tokens("in", 1) + *entry.tokens("out", 0));
  }
  return largest;
}

class WekaReader {
 public:
  explicit WekaReader(const Spec& spec) : spec_(spec), filter_(spec) {
    if (spec.max_turns) {
      throw InputError({spec.file}, "agentic traces cannot be cut to a number of turns",
                       "limit the run by its requests or duration instead");
    }
  }

  // Returns false once the spec's limit of entries is reached.
  bool read(const EntryFile& file) {
    hashes_ += file.sha256();
    file.for_each([&](const Entry& trace) {
      if (trace.has("input_length") || trace.has("conversations") || trace.has("text")) {
        trace.reject("this is not a Weka trace",
                     "name a file of any other format by itself, not by its folder");
      }
      if (filter_.admits(largest_context(trace))) read_trace(trace);
      return ++entries_ != spec_.max_entries;
    });
    return entries_ != spec_.max_entries;
  }

  AgentTraces finish() && {
    std::vector<std::string>& warnings = result_.warnings;
    filter_.report(warnings);
    warn_of_empty_outputs(empty_outputs_, warnings);
    warn_of_unused_output(spec_, warnings);
    if (orphans_ > 0) {
      warnings.push_back(
          fmt::format("dropped_sub_agents: {} had no turn before them to start from", orphans_));
    }
    if (short_of_ids_ > 0) {
      warnings.push_back(
          fmt::format("missing_hash_ids: {} of the requests have fewer ids than blocks; the rest of their "
                      "text is unshared",
                      short_of_ids_));
    }
    result_.shape.kind = "weka";
    describe_file(spec_, sha256_hex(hashes_), result_.shape);
    return std::move(result_);
  }

 private:
  // The `order` of each entry of a list; empty for a sub-agent.
  using Orders = std::vector<std::optional<std::uint32_t>>;

  void read_trace(const Entry& entry) {
    const std::string_view scope = entry.text("hash_id_scope").value_or("local");
    if (scope != "local" && scope != "global") {
      entry.reject(fmt::format("'hash_id_scope' is '{}'", printable(scope, 40)), "use 'local' or 'global'");
    }
    AgentTrace trace{.block_tokens = entry.tokens("block_size", 1).value_or(usual_block_tokens),
                     .blocks = scope == "global" ? global_blocks_ : std::make_shared<BlockTree>(),
                     .shares_ids = scope == "global"};
    std::optional<Agent> root = read_agent(entry, 0, trace);
    if (!root) entry.reject("the trace has no request of its own", "add one or remove the trace");
    trace.root = std::move(*root);
    result_.traces.push_back(std::move(trace));
  }

  // `origin_s` is the time from which the agent's requests count theirs. Empty if it has none.
  std::optional<Agent> read_agent(const Entry& agent, double origin_s, AgentTrace& trace) {
    const std::vector<Entry> entries = agent.objects("requests");
    Orders orders(entries.size());
    std::vector<Call> calls = read_calls(agent, origin_s, orders, trace);
    std::vector<Delegation> delegations;
    std::optional<std::uint32_t> preceding;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (orders[i]) {
        preceding = orders[i];
      } else if (!preceding) {
        ++orphans_;
      } else if (std::optional<Agent> child = read_sub_agent(entries[i], origin_s, trace)) {
        delegations.push_back({std::move(*child), *preceding});
      }
    }
    if (calls.empty()) return std::nullopt;
    return assemble_agent(std::move(calls), std::move(delegations), *trace.blocks);
  }

  std::vector<Call> read_calls(const Entry& agent, double origin_s, Orders& orders, AgentTrace& trace) {
    const std::vector<Entry> entries = agent.objects("requests");
    std::vector<std::pair<double, std::size_t>> timeline;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (!is_sub_agent(entries[i])) timeline.emplace_back(time_of(entries[i]), i);
    }
    std::ranges::sort(timeline);
    const auto is_whole = [](const auto& moment) { return moment.first == std::floor(moment.first); };
    const double clock_step_s = std::ranges::all_of(timeline, is_whole) ? 0.999 : 1e-6;

    const std::uint32_t system_tokens =
        agent.tokens("tool_tokens", 0).value_or(0) + agent.tokens("system_tokens", 0).value_or(0);
    std::vector<Call> calls;
    for (const auto& [time_s, i] : timeline) {
      const std::uint32_t reply_tokens = calls.empty() ? 0 : calls.back().output_tokens;
      Call call = read_call(entries[i], origin_s + time_s, clock_step_s);
      place_prompt(entries[i], call, system_tokens, reply_tokens, trace);
      call.order = static_cast<std::uint32_t>(calls.size());
      orders[i] = call.order;
      calls.push_back(std::move(call));
    }
    return calls;
  }

  // In one convention `t` is the sub-agent's start and its requests share the parent's clock. In the other
  // `t` is its end and their clock starts again at 0, which puts the first of them before `t` by more than
  // the rounding of a request's time to whole seconds.
  std::optional<Agent> read_sub_agent(const Entry& entry, double origin_s, AgentTrace& trace) {
    const std::vector<Entry> requests = entry.objects("requests");
    if (requests.empty()) return std::nullopt;
    const double marked_s = time_of(entry);
    const std::optional<double> duration_ms = entry.non_negative("duration_ms");
    const double duration_s = duration_ms ? *duration_ms / 1e3 : 0;
    const bool own_clock = time_of(requests.front()) < marked_s - std::min(1.0, marked_s / 2);
    const double start_s = origin_s + marked_s - (own_clock ? duration_s : 0);
    std::optional<Agent> agent = read_agent(entry, own_clock ? start_s : origin_s, trace);
    if (agent && duration_ms) agent->end_s = start_s + duration_s;
    return agent;
  }

  Call read_call(const Entry& request, double start_s, double clock_step_s) {
    const std::optional<double> api_s = request.number("api_time");
    return {.input_tokens = *request.tokens("in", 1),
            .output_tokens = read_output_tokens(request, "out", empty_outputs_),
            .serial = calls_read_++,
            .model = std::string(request.text("model").value_or("")),
            .start_s = start_s,
            .end_s = api_s ? start_s + std::max(0.0, *api_s) : start_s,
            .latest_start_s = start_s + clock_step_s,
            .think_s = request.number("think_time")};
  }

  void place_prompt(const Entry& request, Call& call, std::uint32_t system_tokens, std::uint32_t reply_tokens,
                    AgentTrace& trace) {
    const std::uint32_t size = trace.block_tokens;
    const std::vector<std::uint64_t> ids = request.ids("hash_ids");
    const std::uint32_t blocks = blocks_covering(call.input_tokens, size);
    if (ids.size() > blocks) {
      request.reject(
          fmt::format("'in' is {} tokens, which fills {} of the {}-token blocks, but 'hash_ids' has {}",
                      call.input_tokens, call.input_tokens / size, size, ids.size()),
          "give one id to each full block");
    }
    if (ids.size() < call.input_tokens / size) ++short_of_ids_;
    // The last block is left to the user, who has to say something.
    const std::uint32_t system_blocks = std::min(blocks_covering(system_tokens, size), blocks - 1);
    const auto [last, known_blocks] =
        trace.blocks->insert(ids, system_blocks, blocks_covering(reply_tokens, size));
    call.last_block = last;
    call.repeated_tokens = std::min(known_blocks * size, call.input_tokens);
  }

  const Spec& spec_;
  ContextFilter filter_;
  AgentTraces result_;
  std::shared_ptr<BlockTree> global_blocks_ = std::make_shared<BlockTree>();
  std::string hashes_;
  std::uint64_t entries_ = 0, calls_read_ = 0, empty_outputs_ = 0, orphans_ = 0, short_of_ids_ = 0;
};

std::vector<std::string> trace_files_in(const std::string& folder) {
  std::vector<std::string> files;
  for (const std::string& name : names_in_folder(folder)) {
    const bool is_json = lowered(name).ends_with(".json") || lowered(name).ends_with(".jsonl");
    if (is_json && !name.starts_with('.')) files.push_back(std::filesystem::path(folder) / name);
  }
  if (files.empty()) {
    throw InputError({folder}, "the folder has no .json or .jsonl file",
                     "name a file, or a folder of Weka traces");
  }
  return files;
}

}  // namespace

AgentTraces read_weka_file(const EntryFile& file, const Spec& spec) {
  WekaReader reader(spec);
  reader.read(file);
  return std::move(reader).finish();
}

AgentTraces read_weka_folder(const Spec& spec) {
  WekaReader reader(spec);
  for (const std::string& path : trace_files_in(spec.file)) {
    if (!reader.read(EntryFile(path))) break;
  }
  return std::move(reader).finish();
}

}  // namespace wattmark::workload
