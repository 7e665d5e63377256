#include "mock/wording.hpp"

#include <fmt/core.h>

#include <array>
#include <ctime>
#include <iterator>

namespace wattmark::mock {
namespace {

std::string_view word_at(std::uint32_t index) {
  static constexpr std::array<std::string_view, 8> words{" the",   " rack", " draws", " more",
                                                         " power", " as",   " load",  " grows"};
  return words[index % words.size()].substr(index == 0 ? 1 : 0);
}

}  // namespace

void Wording::begin(const Order& order, std::uint64_t id, std::string_view model_json) {
  order_ = order;
  const char* object = !order.chat    ? "text_completion"
                       : order.stream ? "chat.completion.chunk"
                                      : "chat.completion";
  envelope_.clear();
  fmt::format_to(std::back_inserter(envelope_),
                 R"({{"id":"{}-{:032x}","object":"{}","created":{},"model":{},"choices":[)",
                 order.chat ? "chatcmpl" : "cmpl", id, object, std::time(nullptr), model_json);
}

void Wording::append_opening_event(std::string& out) const {
  if (!order_.chat) return;
  out.append("data: ").append(envelope_);
  out += R"({"index":0,"delta":{"role":"assistant","content":""},"logprobs":null,"finish_reason":null}]})"
         "\n\n";
}

void Wording::append_token_event(std::string& out, std::uint32_t index) const {
  out.append("data: ").append(envelope_);
  out.append(order_.chat ? R"({"index":0,"delta":{"content":")" : R"({"index":0,"text":")")
      .append(word_at(index));
  out.append(order_.chat ? "\"}" : "\"").append(R"(,"logprobs":null,"finish_reason":)");
  out.append(index + 1 == order_.output_tokens ? "\"length\"" : "null").append("}]}\n\n");
}

void Wording::append_closing_events(std::string& out) const {
  if (order_.stream_usage) {
    append_usage(out.append("data: ").append(envelope_));
    out += "\n\n";
  }
  out += "data: [DONE]\n\n";
}

std::string Wording::whole_reply() const {
  std::string out = envelope_;
  out += order_.chat ? R"({"index":0,"message":{"role":"assistant","content":")" : R"({"index":0,"text":")";
  for (std::uint32_t index = 0; index < *order_.output_tokens; ++index) out += word_at(index);
  out.append(order_.chat ? "\"}" : "\"").append(R"(,"logprobs":null,"finish_reason":"length"})");
  append_usage(out);
  return out;
}

void Wording::append_usage(std::string& out) const {
  fmt::format_to(std::back_inserter(out),
                 R"(],"usage":{{"prompt_tokens":{},"completion_tokens":{},"total_tokens":{}}}}})",
                 order_.prompt_tokens, *order_.output_tokens, order_.prompt_tokens + *order_.output_tokens);
}

}  // namespace wattmark::mock
