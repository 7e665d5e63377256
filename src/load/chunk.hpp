#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wattmark::load {

struct Usage {
  std::optional<std::uint32_t> input_tokens, output_tokens, cached_tokens;
};

// What one streamed event, or one whole reply, says.
struct Chunk {
  std::string_view text, reasoning;
  bool calls_tool = false;
  std::string_view tool_arguments;
  std::string_view finish_reason;
  std::optional<Usage> usage;
  std::optional<std::string_view> error;

  bool has_output() const { return !text.empty() || !reasoning.empty() || calls_tool; }
};

// Empty if it is not a JSON object. The views last until this thread's next call.
std::optional<Chunk> parse_chunk(std::string_view json);

// The message in the body of an error, in any engine's shape; failing that, the body itself.
std::string error_message(std::string_view body);

}  // namespace wattmark::load
