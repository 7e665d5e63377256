#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "workload/lengths.hpp"
#include "workload/script.hpp"

namespace wattmark::workload {
namespace {

struct Remark {
  std::string speaker;
  std::string_view text;

  bool by_user() const { return speaker == "human" || speaker == "user"; }
  bool by_system() const { return speaker == "system"; }
};

std::vector<Remark> read_remarks(const Entry& chat) {
  chat.require("conversations");
  std::vector<Remark> remarks;
  for (const Entry& remark : chat.objects("conversations")) {
    const bool openai_style = remark.has("role");
    const std::string_view speaker = openai_style ? "role" : "from";
    const std::string_view text = openai_style ? "content" : "value";
    remark.require(speaker);
    remark.require(text);
    remarks.push_back({lowered(trimmed(*remark.text(speaker))), *remark.text(text)});
  }
  return remarks;
}

// Turns the first question into a system message and a question.
void add_system_message(Step& step, std::string_view instructions, const Spec& spec,
                        const Tokenizer* tokenizer) {
  if (tokenizer != nullptr)
    step.input_tokens = held_tokens(*step.input_tokens + tokenizer->encode(instructions).size());
  if (spec.endpoint != Endpoint::chat) {
    step.content = fmt::format("{}\n\n{}", instructions, step.content);
    return;
  }
  std::string messages = R"({"role":"system","content":)";
  append_json_string(messages, instructions);
  messages += R"(},{"role":"user","content":)";
  append_json_string(messages, step.content);
  step.form = Step::Form::messages;
  step.content = messages + '}';
}

// Each question that has an answer is a turn; the answer only lends its length.
std::vector<Step> read_exchanges(const std::vector<Remark>& remarks, const Spec& spec,
                                 const Tokenizer* tokenizer) {
  std::vector<Step> steps;
  for (std::size_t i = 0; i + 1 < remarks.size() && steps.size() != spec.max_turns; ++i) {
    const Remark& question = remarks[i];
    const Remark& answer = remarks[i + 1];
    if (!question.by_user() || answer.by_user() || answer.by_system()) continue;
    if (trimmed(question.text).empty() || trimmed(answer.text).empty()) continue;
    Step step{.form = Step::Form::text, .follows_history = true, .content = std::string(question.text)};
    if (tokenizer != nullptr) step.input_tokens = held_tokens(tokenizer->encode(question.text).size());
    if (!spec.output) {
      const auto tokens =
          tokenizer != nullptr ? tokenizer->encode(answer.text).size() : estimated_tokens(answer.text.size());
      step.output_tokens = held_tokens(std::clamp<std::uint64_t>(tokens, 1, max_prompt_tokens));
    }
    steps.push_back(std::move(step));
  }
  if (!steps.empty() && remarks.front().by_system() && !trimmed(remarks.front().text).empty()) {
    add_system_message(steps.front(), remarks.front().text, spec, tokenizer);
  }
  return steps;
}

}  // namespace

Scripts read_sharegpt(const EntryFile& file, const Spec& spec, const Tokenizer* tokenizer) {
  Scripts scripts{.shape = {.kind = "prompts"}};
  std::uint64_t chats = 0, unpaired = 0;
  file.for_each([&](const Entry& chat) {
    const std::vector<Remark> remarks = read_remarks(chat);
    std::vector<Step> steps = read_exchanges(remarks, spec, tokenizer);
    if (!steps.empty() && steps.size() != spec.max_turns)
      unpaired += remarks.size() - 2 * steps.size() - (remarks.front().by_system() ? 1 : 0);
    if (!steps.empty()) scripts.conversations.push_back({std::move(steps), chat.where().line});
    return ++chats != spec.max_entries;
  });
  if (scripts.conversations.empty()) {
    throw InputError({file.path()}, "no conversation has a question with an answer",
                     R"(follow a message "from": "human" with one "from": "gpt")");
  }
  if (const std::uint64_t skipped = chats - scripts.conversations.size(); skipped > 0) {
    scripts.warnings.push_back(
        fmt::format("unanswered_conversations: {} of {} have no question with an answer and were left out",
                    skipped, chats));
  }
  if (unpaired > 0) {
    scripts.warnings.push_back(
        fmt::format("unpaired_messages: {} of the messages were left out, as they are not part of a question "
                    "from 'human' with its answer",
                    unpaired));
  }
  if (!spec.output)
    scripts.shape.settings["output_lengths"] = tokenizer != nullptr ? "tokenized" : "estimated";
  return scripts;
}

}  // namespace wattmark::workload
