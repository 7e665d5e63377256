#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mock/options.hpp"

namespace wattmark::mock {

constexpr std::uint32_t max_output_tokens = 1'000'000;  // Of all of a request's choices together.
constexpr std::uint32_t max_choices = 4096;

enum class Endpoint : std::uint8_t { chat, completions, generate };

std::optional<Endpoint> endpoint_at(std::string_view path);

struct Prompt {
  std::uint64_t tokens = 0;           // One per word, or per id of a tokenized prompt.
  std::vector<std::uint64_t> blocks;  // A hash for each whole block, if there is a cache to ask.
};

// A request's part in moving a prompt from a prefill worker to a decode worker.
struct Handoff {
  std::string key;    // The room or transfer id.
  std::string terms;  // Lines of "name=value" on which both workers must agree.
  std::string host;   // Of the prefill worker, as a decode worker was told.
  std::uint16_t port = 0;
};

// What a generation request asks for.
struct Order {
  Endpoint endpoint = Endpoint::chat;
  bool stream = false, stream_usage = false, logprobs = false;
  bool listed_prompts = false;
  std::vector<Prompt> prompts;
  std::uint64_t prompt_tokens = 0;  // Of all prompts.
  std::uint32_t samples = 1;        // Choices for each prompt.
  std::uint32_t output_tokens = 0;  // Of each choice.
  std::optional<std::uint32_t> rank;
  std::optional<std::string> first_text;  // Only when there are fixtures to match.
  Handoff handoff;

  std::uint32_t choices() const { return static_cast<std::uint32_t>(prompts.size()) * samples; }
};

// Overwrites `order`, whose memory it reuses. Throws Refusal; the hand-off's key is then set if it was read.
void read_order(const std::string& body, Endpoint endpoint, const Options& options, Order& order);

}  // namespace wattmark::mock
