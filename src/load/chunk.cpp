#include "load/chunk.hpp"

#include <simdjson.h>

#include <cstring>
#include <limits>
#include <vector>

namespace wattmark::load {
namespace {

using Element = simdjson::dom::element;

std::optional<simdjson::dom::object> parse_object(std::string_view json) {
  thread_local simdjson::dom::parser parser;
  simdjson::dom::object object;
  if (parser.parse(json.data(), json.size()).get(object) != simdjson::SUCCESS) return std::nullopt;
  return object;
}

template <class Value>
std::string_view text_of(const Value& value) {
  std::string_view text;
  return value.get(text) == simdjson::SUCCESS ? text : std::string_view();
}

std::optional<std::uint32_t> count_of(const simdjson::simdjson_result<Element>& value) {
  double count = 0;
  if (value.get(count) != simdjson::SUCCESS || count < 0 ||
      count > std::numeric_limits<std::uint32_t>::max()) {
    return std::nullopt;
  }
  return static_cast<std::uint32_t>(count);
}

template <class Value>
void read_function(const Value& function, Chunk& chunk) {
  const std::string_view arguments = text_of(function["arguments"]);
  if (!arguments.empty()) chunk.tool_arguments = arguments;
  if (!arguments.empty() || !text_of(function["name"]).empty()) chunk.calls_tool = true;
}

void read_tool_calls(Element value, Chunk& chunk) {
  simdjson::dom::array calls;
  if (value.get(calls) != simdjson::SUCCESS) return;
  for (const Element call : calls) read_function(call["function"], chunk);
}

void read_delta(Element value, Chunk& chunk) {
  simdjson::dom::object delta;
  if (value.get(delta) != simdjson::SUCCESS) return;
  for (const auto [key, field] : delta) {
    if (key == "content" || key == "refusal") {
      if (chunk.text.empty()) chunk.text = text_of(field);
    } else if (key == "reasoning" || key == "reasoning_content") {
      if (chunk.reasoning.empty()) chunk.reasoning = text_of(field);  // Some engines send both, alike.
    } else if (key == "tool_calls") {
      read_tool_calls(field, chunk);
    } else if (key == "function_call") {
      read_function(field, chunk);
    }
  }
}

void read_first_choice(Element choices, Chunk& chunk) {
  simdjson::dom::object choice;
  if (!choices.is_array() || choices.at(0).get(choice) != simdjson::SUCCESS) return;
  chunk.has_choice = true;
  for (const auto [key, field] : choice) {
    if (key == "delta" || key == "message") {
      read_delta(field, chunk);
    } else if (key == "text") {
      if (chunk.text.empty()) chunk.text = text_of(field);
    } else if (key == "finish_reason") {
      chunk.finish_reason = text_of(field);
    }
  }
}

}  // namespace

std::optional<Chunk> parse_chunk(std::string_view json) {
  const auto root = parse_object(json);
  if (!root) return std::nullopt;
  Chunk chunk;
  for (const auto [key, field] : *root) {
    if (key == "choices") {
      read_first_choice(field, chunk);
    } else if (key == "usage" && field.is_object()) {
      chunk.usage = {count_of(field["prompt_tokens"]), count_of(field["completion_tokens"]),
                     count_of(field["prompt_tokens_details"]["cached_tokens"])};
    } else if (key == "error" && !field.is_null()) {
      chunk.error = field.is_string() ? text_of(field) : text_of(field["message"]);
    } else if (key == "object" && text_of(field) == "error") {
      chunk.error = text_of((*root)["message"]);
    }
  }
  if (chunk.error && chunk.error->empty()) chunk.error = json;
  return chunk;
}

const std::optional<Chunk>& StreamedChunks::parse(std::string_view json) {
  // Clearing a new Chunk would cost more than comparing the frame does.
  constinit thread_local std::optional<Chunk> answer = Chunk{}, reasoning = Chunk{}, parsed;
  if (const std::string_view text = text_in_frame(json); !text.empty()) {
    (holds_reasoning_ ? reasoning->reasoning : answer->text) = text;
    return holds_reasoning_ ? reasoning : answer;
  }
  parsed = parse_chunk(json);
  if (parsed) learn_frame(json, *parsed);
  return parsed;
}

std::string_view StreamedChunks::text_in_frame(std::string_view json) const {
  if (frame_.empty() || json.size() <= frame_.size()) return {};
  const std::string_view text(json.data() + text_at_, json.size() - frame_.size());
  if (std::memcmp(text.end(), frame_.data() + text_at_, frame_.size() - text_at_) != 0 ||
      std::memcmp(json.data(), frame_.data(), text_at_) != 0) {
    return {};
  }
  bool ascii = true;
  for (const unsigned char byte : text) {
    if (byte < ' ' || byte == '"' || byte == '\\') return {};
    ascii = ascii && byte < 0x80;
  }
  return ascii || simdjson::validate_utf8(text) ? text : std::string_view();
}

void StreamedChunks::learn_frame(std::string_view json, const Chunk& chunk) {
  constexpr std::size_t longest_event = 1024;
  const bool only_text = chunk.text.empty() != chunk.reasoning.empty() && !chunk.calls_tool &&
                         chunk.finish_reason.empty() && !chunk.usage && !chunk.error;
  if (!only_text || json.size() > longest_event || json.find('\\') != std::string_view::npos) return;

  // With no escapes the text stands in the event as it is, so if it stands there once, that is its place.
  const std::string_view text = chunk.text.empty() ? chunk.reasoning : chunk.text;
  thread_local std::string quoted;
  quoted.assign(1, '"').append(text).push_back('"');
  const std::size_t at = json.find(quoted);
  if (at == std::string_view::npos || at != json.rfind(quoted)) return;
  text_at_ = at + 1;
  frame_.assign(json.substr(0, text_at_)).append(json.substr(text_at_ + text.size()));
  holds_reasoning_ = chunk.text.empty();
}

}  // namespace wattmark::load
