#include "mock/wording.hpp"

#include <fmt/core.h>

#include <array>
#include <ctime>
#include <iterator>

#include "base/digits.hpp"

namespace wattmark::mock {
namespace {

std::string_view word_at(std::uint32_t index) {
  static constexpr std::array<std::string_view, 8> words{" the",   " rack", " draws", " more",
                                                         " power", " as",   " load",  " grows"};
  return words[index % words.size()].substr(index == 0 ? 1 : 0);
}

std::string& open_choice(std::string& out, std::uint32_t choice) {
  if (choice == 0) return out.append(R"({"index":0,)");
  return append_digits(out.append(R"({"index":)"), choice).append(",");
}

// SGLang's triples of log probability, token id and text. The id here is the token's place in the sequence.
void append_logprobs(std::string& out, std::string_view name, std::uint64_t from, std::uint64_t to) {
  out.append(",\"").append(name).append("\":[");
  for (std::uint64_t place = from; place < to; ++place) {
    fmt::format_to(std::back_inserter(out), "{}[{},{},null]", place == from ? "" : ",",
                   place == 0 ? "null" : "-0.5", place);
  }
  out += ']';
}

}  // namespace

void Wording::begin(std::uint64_t id, std::string_view model_json, const Fixture* canned) {
  id_ = id;
  canned_ = canned;
  cached_tokens_.reset();
  if (canned != nullptr) return;
  const char* object = !is_chat()      ? "text_completion"
                       : order_.stream ? "chat.completion.chunk"
                                       : "chat.completion";
  append_digits(envelope_.assign(is_chat() ? R"({"id":"chatcmpl-)" : R"({"id":"cmpl-)"), id, 16, 32);
  append_digits(envelope_.append(R"(","object":")").append(object).append(R"(","created":)"),
                std::time(nullptr));
  envelope_.append(R"(,"model":)").append(model_json).append(R"(,"choices":[)");
}

void Wording::append_opening_events(std::string& out) const {
  if (!is_chat() || canned_ != nullptr) return;
  for (std::uint32_t choice = 0; choice < order_.choices(); ++choice) {
    open_choice(out.append("data: ").append(envelope_), choice);
    out += R"("delta":{"role":"assistant","content":""},"logprobs":null,"finish_reason":null}]})"
           "\n\n";
  }
}

void Wording::append_token_events(std::string& out, std::uint32_t index) const {
  if (canned_ != nullptr) {
    if (index < canned_->pieces.size()) out.append("data: ").append(canned_->pieces[index]).append("\n\n");
    return;
  }
  for (std::uint32_t choice = 0, choices = order_.choices(); choice < choices; ++choice) {
    out += "data: ";
    if (order_.endpoint == Endpoint::generate) {
      append_generated(out, choice, index + 1);
      out += "}\n\n";
      continue;
    }
    open_choice(out.append(envelope_), choice);
    out.append(is_chat() ? R"("delta":{"content":")" : R"("text":")").append(word_at(index));
    out.append(is_chat() ? "\"}" : "\"").append(R"(,"logprobs":null,"finish_reason":)");
    out.append(index + 1 == order_.output_tokens ? "\"length\"" : "null").append("}]}\n\n");
  }
}

void Wording::append_closing_events(std::string& out) const {
  if (order_.stream_usage && canned_ == nullptr && order_.endpoint != Endpoint::generate) {
    append_usage(out.append("data: ").append(envelope_));
    out += "}\n\n";
  }
  out += "data: [DONE]\n\n";
}

void Wording::append_whole_reply(std::string& out) const {
  if (canned_ != nullptr) {
    out += canned_->pieces.front();
  } else if (order_.endpoint == Endpoint::generate) {
    const bool listed = order_.listed_prompts || order_.samples > 1;
    for (std::uint32_t choice = 0; choice < order_.choices(); ++choice) {
      if (listed) out += choice == 0 ? '[' : ',';
      append_generated(out, choice, order_.output_tokens);
      close_reply(out);
    }
    if (listed) out += ']';
  } else {
    out += envelope_;
    for (std::uint32_t choice = 0; choice < order_.choices(); ++choice) {
      if (choice > 0) out += ',';
      open_choice(out, choice)
          .append(is_chat() ? R"("message":{"role":"assistant","content":")" : R"("text":")");
      for (std::uint32_t index = 0; index < order_.output_tokens; ++index) out += word_at(index);
      out.append(is_chat() ? "\"}" : "\"").append(R"(,"logprobs":null,"finish_reason":"length"})");
    }
    append_usage(out);
    close_reply(out);
  }
}

void Wording::close_reply(std::string& out) const {
  if (!transfer_params_.empty()) out.append(R"(,"kv_transfer_params":)").append(transfer_params_);
  out += '}';
}

void Wording::append_usage(std::string& out) const {
  const std::uint32_t generated = order_.output_tokens * order_.choices();
  append_digits(out.append(R"(],"usage":{"prompt_tokens":)"), order_.prompt_tokens);
  append_digits(out.append(R"(,"completion_tokens":)"), generated);
  append_digits(out.append(R"(,"total_tokens":)"), order_.prompt_tokens + generated);
  if (cached_tokens_)
    append_digits(out.append(R"(,"prompt_tokens_details":{"cached_tokens":)"), *cached_tokens_) += '}';
  out += '}';
}

// Leaves the object open. Each event of a stream repeats the text so far, as SGLang's do.
void Wording::append_generated(std::string& out, std::uint32_t choice, std::uint32_t tokens) const {
  const std::uint64_t prompt_tokens = order_.prompts[choice / order_.samples].tokens;
  open_choice(out, choice).append(R"("text":")");
  for (std::uint32_t index = 0; index < tokens; ++index) out += word_at(index);
  const std::string finish =
      tokens == order_.output_tokens ? fmt::format(R"({{"type":"length","length":{}}})", tokens) : "null";
  fmt::format_to(
      std::back_inserter(out),
      R"(","meta_info":{{"id":"{:032x}","finish_reason":{},"prompt_tokens":{},"completion_tokens":{})", id_,
      finish, prompt_tokens, tokens);
  // The count is of the whole request, so it cannot be given for one prompt of several.
  if (cached_tokens_ && order_.prompts.size() == 1)
    append_digits(out.append(R"(,"cached_tokens":)"), *cached_tokens_);
  if (order_.logprobs) {
    append_logprobs(out, "input_token_logprobs", 0, role_ == Role::decode ? 0 : prompt_tokens);
    append_logprobs(out, "output_token_logprobs", prompt_tokens, prompt_tokens + tokens);
  }
  out += '}';
}

}  // namespace wattmark::mock
