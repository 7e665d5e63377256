#include <algorithm>
#include <unordered_set>

#include "workload/file_rules.hpp"
#include "workload/lengths.hpp"
#include "workload/script.hpp"

namespace wattmark::workload {
namespace {

bool is_timed(const Step& step) {
  return step.timestamp_ms.has_value();
}

void order_by_time(std::vector<Script>& conversations, const Spec& spec) {
  for (Script& script : conversations) {
    if (std::ranges::all_of(script.steps, is_timed))
      std::ranges::stable_sort(script.steps, {}, &Step::timestamp_ms);
  }
  const auto start_of = [](const Script& script) { return script.steps.front().timestamp_ms; };
  const auto starts_timed = [](const Script& script) { return is_timed(script.steps.front()); };
  const auto untimed = std::ranges::find_if_not(conversations, starts_timed);
  if (untimed == conversations.end()) {
    std::ranges::stable_sort(conversations, {}, start_of);
  } else if (std::ranges::any_of(conversations, starts_timed)) {
    throw InputError({spec.file, untimed->line}, "the row has no 'timestamp', but others have",
                     "give one to the first row of every conversation, or to none");
  }
}

std::uint64_t context_needed(const Script& script, const Spec& spec) {
  const std::uint32_t default_output = spec.output ? spec.output->max : 0;
  std::uint64_t history = 0;
  std::uint64_t peak = 0;
  for (const Step& step : script.steps) {
    if (!step.follows_history) history = 0;
    history += step.rough_tokens();
    history += step.output_tokens.value_or(default_output);
    peak = std::max(peak, history);
  }
  return peak;
}

void find_repeated_blocks(std::vector<Script>& conversations, std::uint32_t block_tokens) {
  std::unordered_set<std::uint64_t> seen;
  for (Script& script : conversations) {
    for (Step& step : script.steps) {
      if (step.hash_ids.empty()) continue;
      const auto first_new = std::ranges::find_if(step.hash_ids, [&](auto id) { return !seen.contains(id); });
      const std::uint64_t hits = first_new - step.hash_ids.begin();
      step.repeated_tokens = std::min(held_tokens(hits * block_tokens), *step.input_tokens);
      seen.insert(first_new, step.hash_ids.end());
    }
  }
}

// Once sorted, a text shares its longest prefix with a neighbour. Bytes bound tokens from above.
void find_repeated_text(std::vector<Script>& conversations) {
  std::vector<Step*> prompts;
  for (Script& script : conversations) {
    for (Step& step : script.steps) {
      if (step.form != Step::Form::filler && !step.follows_history) prompts.push_back(&step);
    }
  }
  std::ranges::stable_sort(prompts, {}, &Step::content);
  for (std::size_t i = 1; i < prompts.size(); ++i) {
    Step& step = *prompts[i];
    const auto differs = std::ranges::mismatch(step.content, prompts[i - 1]->content).in1;
    const std::uint32_t bytes = held_tokens(differs - step.content.begin());
    step.repeated_tokens = std::min(bytes, step.input_tokens.value_or(bytes));
  }
}

}  // namespace

void arrange(Scripts& scripts, const Spec& spec) {
  order_by_time(scripts.conversations, spec);
  for (Script& script : scripts.conversations) {
    script.steps.front().follows_history = false;
    if (spec.max_turns && script.steps.size() > *spec.max_turns) script.steps.resize(*spec.max_turns);
  }
  ContextFilter filter(spec);
  std::erase_if(scripts.conversations,
                [&](const Script& script) { return !filter.admits(context_needed(script, spec)); });
  filter.report(scripts.warnings);
  find_repeated_blocks(scripts.conversations, spec.mooncake_block_tokens);
  find_repeated_text(scripts.conversations);
}

}  // namespace wattmark::workload
