#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "workload/transcript.hpp"
#include "workload/workload.hpp"

namespace wattmark::workload {

// A conversation so far, with the server's own replies in it, and its planned length.
struct History {
  explicit History(Endpoint endpoint) : transcript(endpoint) {}

  // Quotes the reply to a turn that asked for `asked_tokens`. Filler of that length stands in for an empty
  // one, so a failure does not make later turns lighter.
  void add_reply(std::string_view reply, std::optional<std::uint32_t> asked_tokens, const Filler& filler,
                 std::uint64_t seed, const Tokenizer* tokenizer);
  void count(std::optional<std::uint64_t> more_tokens);

  Transcript transcript;
  std::optional<std::uint32_t> tokens = 0;  // Empty once a part could not be counted.
};

}  // namespace wattmark::workload
