#include "mock/order.hpp"

#include <simdjson.h>

#include "base/text.hpp"

namespace wattmark::mock {
namespace {

// A string, a token id, a content part, or a list of them.
std::uint64_t tokens_in(simdjson::dom::element content) {
  if (std::string_view text;
      content.get(text) == simdjson::SUCCESS || content["text"].get(text) == simdjson::SUCCESS) {
    return count_words(text);
  }
  std::uint64_t tokens = content.is_number() ? 1 : 0;
  if (simdjson::dom::array parts; content.get(parts) == simdjson::SUCCESS) {
    for (const auto part : parts) tokens += tokens_in(part);
  }
  return tokens;
}

bool is_true(simdjson::simdjson_result<simdjson::dom::element> field) {
  bool value = false;
  return field.get(value) == simdjson::SUCCESS && value;
}

}  // namespace

std::variant<Order, std::string> read_order(const std::string& body, bool chat) {
  thread_local simdjson::dom::parser parser;
  simdjson::dom::object root;
  if (parser.parse(body).get(root) != simdjson::SUCCESS) return "the body is not a JSON object";

  Order order{.chat = chat,
              .stream = is_true(root["stream"]),
              .stream_usage = is_true(root["stream_options"]["include_usage"])};
  simdjson::dom::element field;
  if (chat) {
    simdjson::dom::array messages;
    if (root["messages"].get(messages) != simdjson::SUCCESS) return "'messages' must be a list";
    for (const auto message : messages) {
      if (message["content"].get(field) == simdjson::SUCCESS) order.prompt_tokens += tokens_in(field);
    }
  } else {
    if (root["prompt"].get(field) != simdjson::SUCCESS) return "'prompt' is missing";
    order.prompt_tokens = tokens_in(field);
  }
  for (const char* name : {"max_tokens", "max_completion_tokens"}) {
    if (root[name].get(field) != simdjson::SUCCESS || field.is_null()) continue;
    std::uint64_t tokens = 0;
    if (field.get(tokens) != simdjson::SUCCESS || tokens < 1 || tokens > max_output_tokens) {
      return std::string("'") + name + "' must be a whole number from 1 to " +
             std::to_string(max_output_tokens);
    }
    order.output_tokens = static_cast<std::uint32_t>(tokens);
  }
  return order;
}

}  // namespace wattmark::mock
