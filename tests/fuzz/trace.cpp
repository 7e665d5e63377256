// Mooncake, Weka, ShareGPT and prompt files, read and then played. The second half holds options.
#include <fmt/core.h>

#include "base/text.hpp"
#include "target.hpp"
#include "workload/workload.hpp"

namespace wattmark::fuzz {
namespace {

// Longer prompts only take longer to write.
constexpr std::uint32_t most_context_tokens = 2000;

workload::Spec trace_spec(std::string_view options) {
  const auto has = [&](char letter) { return options.find(letter) != std::string_view::npos; };
  workload::Spec spec{.max_context_tokens = most_context_tokens, .mooncake_block_tokens = 16};
  if (has('c')) spec.endpoint = workload::Endpoint::completions;
  if (has('o')) spec.output = workload::Lengths::fixed(5);
  if (has('e')) spec.max_entries = 2;
  if (has('t')) spec.max_turns = 1;
  if (has('g')) spec.idle_gap_cap_s = 1;
  if (has('b')) spec.cache_bust = workload::CacheBust::always;
  if (!has('j')) spec.start_max_ratio = 0;
  return spec;
}

void check_turn(const workload::Turn& turn, const workload::Spec& spec) {
  const auto prompt = try_parse_json(turn.prompt_json);
  const bool chat = spec.endpoint == workload::Endpoint::chat;
  require(prompt && (chat ? prompt->is_array() && !prompt->get_array().empty() : prompt->is_string()),
          "a prompt is the JSON that its endpoint takes");
  require(turn.delay >= Duration(0), "no wait is negative");
  require(turn.output_tokens != 0U && turn.input_tokens != 0U, "no length is 0");
  require(!turn.input_tokens || turn.planned_cached_tokens <= *turn.input_tokens, "only input is cached");
  require(
      std::uint64_t{turn.input_tokens.value_or(0)} + turn.output_tokens.value_or(0) <= most_context_tokens,
      "a request fits the context that was asked for");
}

// Returns the turns of the conversation itself, without its sub-agents'.
std::size_t play_into(std::string& seen, workload::Conversation& conversation, const workload::Spec& spec) {
  std::size_t turns = 0;
  for (; const auto turn = conversation.next_turn(conversation.needs_reply() && turns % 2 == 1 ? "a\"b" : "");
       ++turns) {
    check_turn(*turn, spec);
    seen += fmt::format("{} {} {} {}\n", turn->prompt_json, turn->input_tokens.value_or(0),
                        turn->output_tokens.value_or(0), turn->delay.count());
    for (const auto& agent : turn->sub_agents) play_into(seen, *agent, spec);
  }
  require(turns > 0, "a conversation has a turn");
  return turns;
}

std::string play_trace(std::string_view bytes, workload::Spec spec) {
  static const workload::Filler filler;
  const MemoryFile file(bytes);
  spec.file = file.path();
  std::unique_ptr<workload::Workload> source;
  if (const auto refusal = refusal_of([&] { source = workload::make_workload(spec, nullptr); }))
    return *refusal;

  const workload::Casting casting{.filler = filler, .seed = 1, .lanes = 2};
  require(source->size() > 0U, "a file has a conversation");
  std::string seen = joined(source->warnings(), "\n");
  if (const auto lead_in = source->lead_in(0, casting)) play_into(seen, *lead_in, spec);
  // The last is the first of the second pass.
  for (const std::uint64_t play : {std::uint64_t{0}, *source->size() - 1, *source->size()}) {
    play_into(seen, *source->open(play, casting), spec);
    require(source->scheduled_at(play + 1) >= source->scheduled_at(play), "the schedule never goes back");
  }
  return seen;
}

void fuzz_trace(std::string_view input) {
  const auto [text, options] = halves(input);
  const std::string played = play_trace(text, trace_spec(options));
  if (const auto savings = other_savings(text); !savings.empty())
    require_same(play_trace(savings[text.size() % 2], trace_spec(options)), played,
                 "Windows changes nothing");
}

const Registered trace_target("trace", fuzz_trace);

}  // namespace
}  // namespace wattmark::fuzz
