#include "workload/history.hpp"

#include "workload/lengths.hpp"

namespace wattmark::workload {

void History::add_reply(std::string_view reply, std::optional<std::uint32_t> asked_tokens,
                        const Filler& filler, std::uint64_t seed, const Tokenizer* tokenizer) {
  transcript.speak_as(Role::assistant);
  if (reply.empty()) {
    const std::uint32_t stand_in_tokens = asked_tokens.value_or(1);
    transcript.add_filler(filler, seed, filler.words_for(stand_in_tokens));
    count(stand_in_tokens);
    return;
  }
  transcript.add_text(reply);
  if (tokenizer != nullptr) {
    count(tokenizer->encode(reply).size());
  } else {
    count(asked_tokens);
  }
}

void History::count(std::optional<std::uint64_t> more_tokens) {
  tokens = tokens && more_tokens ? std::optional(held_tokens(*tokens + *more_tokens)) : std::nullopt;
}

}  // namespace wattmark::workload
