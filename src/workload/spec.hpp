#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace wattmark::workload {

enum class Endpoint { chat, completions };

constexpr const char* endpoint_name(Endpoint endpoint) {
  return endpoint == Endpoint::chat ? "chat" : "completions";
}

constexpr std::uint32_t max_prompt_tokens = 16'000'000;

// A length in tokens: uniform on [min, max], or normal about `mean` and held to that range.
struct Lengths {
  std::uint32_t mean = 0, min = 0, max = 0;
  double deviation = 0;

  static Lengths fixed(std::uint32_t tokens) { return {tokens, tokens, tokens}; }
};

enum class FileFormat { detect, mooncake, weka, prompts, sharegpt };

// When users' own prompts get a marker in front, so that the server's prefix cache cannot know them.
enum class CacheBust { repeats, always, never };

// What to send, as the user asked for it. Times are seconds.
struct Spec {
  Endpoint endpoint = Endpoint::chat;

  // Synthetic prompts, when there is no file. With users' own prompts `output` is the default cap.
  std::optional<Lengths> input, output;
  std::uint32_t prefix_tokens = 0;  // A shared prefix, on top of `input`.
  std::uint32_t prefix_pool = 1;    // How many different shared prefixes there are.
  std::uint32_t turns = 1;
  double turns_deviation = 0;
  double turn_delay_s = 0, turn_delay_deviation_s = 0;

  // A trace or users' own prompts: a file, or a folder of Weka traces.
  std::string file;
  FileFormat format = FileFormat::detect;
  std::optional<std::uint64_t> max_entries;         // Read only the first rows or traces.
  std::optional<std::uint32_t> max_context_tokens;  // Of those, drop conversations that would not fit.
  std::optional<double> idle_gap_cap_s;
  std::optional<std::uint32_t> max_turns;     // Of each conversation in a Mooncake or prompt file.
  std::uint32_t mooncake_block_tokens = 512;  // What one hash id stands for.
  CacheBust cache_bust = CacheBust::repeats;  // Repeats are later passes and `Casting::rehearsal`.

  // Agentic replay: where each lane joins its first trace, and how many turns before that warm it up.
  double start_min_ratio = 0, start_max_ratio = 1;
  std::uint32_t warm_up_turns_per_lane = 1;
};

}  // namespace wattmark::workload
