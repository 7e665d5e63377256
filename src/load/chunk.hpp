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
  bool has_choice = false, calls_tool = false;
  std::string_view tool_arguments;
  std::string_view finish_reason;
  std::optional<Usage> usage;
  std::optional<std::string_view> error;

  bool has_output() const { return !text.empty() || !reasoning.empty() || calls_tool; }
};

// Empty if it is not a JSON object. The views last until this thread's next call.
std::optional<Chunk> parse_chunk(std::string_view json);

// Parses one stream's events. Most differ from the one before in their text alone, and for those comparing
// the bytes around the text takes the place of parsing.
class StreamedChunks {
 public:
  // The same as parse_chunk, but the views may also point into `json`, and the result lasts only as they do.
  const std::optional<Chunk>& parse(std::string_view json);

 private:
  std::string_view text_in_frame(std::string_view json) const;  // Empty if the frame differs.
  void learn_frame(std::string_view json, const Chunk& chunk);

  std::string frame_;  // An earlier event with its text cut out.
  std::size_t text_at_ = 0;
  bool holds_reasoning_ = false;
};

}  // namespace wattmark::load
