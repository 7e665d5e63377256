#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "workload/entries.hpp"
#include "workload/workload.hpp"

namespace wattmark::workload {

// For planning only, where there is no tokenizer: English runs at about four bytes a token.
constexpr std::uint32_t estimated_tokens(std::size_t bytes) {
  return static_cast<std::uint32_t>((bytes + 3) / 4);
}

// One request of a Mooncake trace or a prompt file.
struct Step {
  enum class Form : std::uint8_t {
    filler,    // `input_tokens` of filler, in blocks if there are hash ids.
    text,      // `content` is what the user says.
    messages,  // `content` is chat messages as JSON, with commas between them.
  };

  Form form = Form::filler;
  bool follows_history = false;  // Otherwise it is a whole prompt.
  std::string content;
  std::vector<std::uint64_t> hash_ids;
  std::optional<std::uint32_t> input_tokens, output_tokens;
  std::optional<double> timestamp_ms, delay_ms;
  std::uint32_t repeated_tokens = 0;  // Of a whole prompt: at most this much of its start is in another.

  std::uint32_t rough_tokens() const { return input_tokens.value_or(estimated_tokens(content.size())); }
};

// One conversation.
struct Script {
  std::vector<Step> steps;
  std::size_t line = 0;
};

// What a reader made of a file.
struct Scripts {
  std::vector<Script> conversations;
  records::WorkloadShape shape;
  std::vector<std::string> warnings;
};

// Mooncake rows and users' prompts share their fields, and may be mixed.
Scripts read_rows(const EntryFile& file, const Spec& spec, const Tokenizer* tokenizer);
Scripts read_sharegpt(const EntryFile& file, const Spec& spec, const Tokenizer* tokenizer);

// Cuts, drops and orders the conversations as `spec` asks, and finds the prefixes that they share.
void arrange(Scripts& scripts, const Spec& spec);

std::unique_ptr<Workload> make_scripted_workload(Scripts scripts, const Spec& spec,
                                                 const Tokenizer* tokenizer);

}  // namespace wattmark::workload
