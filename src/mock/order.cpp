#include "mock/order.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>

#include "base/random.hpp"
#include "base/text.hpp"
#include "mock/handoff.hpp"
#include "mock/replies.hpp"

namespace wattmark::mock {
namespace {

using Element = simdjson::dom::element;

// Counts a prompt's tokens, and hashes them only as far as the worker has a use for it.
class PromptReader {
 public:
  explicit PromptReader(const Options& options)
      : block_tokens_(options.capacity.cache_tokens > 0 ? options.capacity.block_tokens : 0),
        needs_digest_(options.role != Role::regular) {}

  void begin(Prompt& prompt) {
    prompt_ = &prompt;
    chain_ = 0;
  }

  // A string, a token id, a content part, or a list of them.
  void add(Element content) {
    if (std::string_view text;
        content.get(text) == simdjson::SUCCESS || content["text"].get(text) == simdjson::SUCCESS) {
      add_text(text);
    } else if (double id = 0; content.get(id) == simdjson::SUCCESS) {
      const std::uint64_t hash = std::hash<double>{}(id);
      digest_ = Random(digest_ ^ hash).next();
      add_token(hash);
    } else if (simdjson::dom::array parts; content.get(parts) == simdjson::SUCCESS) {
      for (const auto part : parts) add(part);
    }
  }

  std::uint64_t digest() const { return digest_; }

 private:
  void add_text(std::string_view text) {
    const std::hash<std::string_view> hash;
    if (needs_digest_) digest_ = Random(digest_ ^ hash(text)).next();
    if (block_tokens_ == 0) {
      prompt_->tokens += count_words(text);
      return;
    }
    const auto is_space = [](char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); };
    for (const char* at = text.begin(); (at = std::find_if_not(at, text.end(), is_space)) != text.end();) {
      const char* word = std::exchange(at, std::find_if(at, text.end(), is_space));
      add_token(hash({word, at}));
    }
  }

  void add_token(std::uint64_t hash) {
    ++prompt_->tokens;
    if (block_tokens_ == 0) return;
    chain_ = Random(chain_ ^ hash).next();
    if (prompt_->tokens % block_tokens_ == 0) prompt_->blocks.push_back(chain_);
  }

  std::uint32_t block_tokens_;
  bool needs_digest_;
  Prompt* prompt_ = nullptr;
  std::uint64_t chain_ = 0, digest_ = 0;
};

bool is_true(simdjson::simdjson_result<Element> field) {
  bool value = false;
  return field.get(value) == simdjson::SUCCESS && value;
}

std::optional<std::uint32_t> whole_number(simdjson::dom::object parent, std::string_view name,
                                          std::uint32_t least, std::uint32_t most) {
  Element field;
  if (parent[name].get(field) != simdjson::SUCCESS || field.is_null()) return std::nullopt;
  std::uint64_t number = 0;
  if (field.get(number) != simdjson::SUCCESS || number < least || number > most)
    throw Refusal(fmt::format("'{}' must be a whole number from {} to {}", name, least, most));
  return static_cast<std::uint32_t>(number);
}

Element prompt_field(simdjson::dom::object root, Endpoint endpoint) {
  Element field;
  const auto has = [&](const char* name) { return root[name].get(field) == simdjson::SUCCESS; };
  if (endpoint == Endpoint::chat) {
    if (!has("messages") || !field.is_array()) throw Refusal("'messages' must be a list");
  } else if (endpoint == Endpoint::completions) {
    if (!has("prompt")) throw Refusal("'prompt' is missing");
  } else if ((!has("text") || field.is_null()) && (!has("input_ids") || field.is_null())) {
    throw Refusal("'text' or 'input_ids' is missing");
  }
  return field;
}

void read_prompts(Element field, PromptReader& reader, Order& order) {
  order.prompts.clear();
  Element first;
  order.listed_prompts = order.endpoint != Endpoint::chat && field.at(0).get(first) == simdjson::SUCCESS &&
                         (first.is_string() || first.is_array());
  if (order.listed_prompts) {
    for (const auto item : simdjson::dom::array(field)) {
      if (order.prompts.size() == max_choices)
        throw Refusal(fmt::format("a request may have at most {} prompts", max_choices));
      reader.begin(order.prompts.emplace_back());
      reader.add(item);
    }
  } else if (reader.begin(order.prompts.emplace_back()); order.endpoint == Endpoint::chat) {
    for (const auto message : simdjson::dom::array(field)) {
      if (Element content; message["content"].get(content) == simdjson::SUCCESS) reader.add(content);
    }
  } else {
    reader.add(field);
  }
  order.prompt_tokens = 0;
  for (const Prompt& prompt : order.prompts) order.prompt_tokens += prompt.tokens;
}

void read_lengths(simdjson::dom::object root, const Options& options, Order& order) {
  order.samples = whole_number(root, "n", 1, max_choices).value_or(1);
  order.output_tokens = options.default_output_tokens;
  const auto read_cap = [&](simdjson::dom::object parent, std::string_view name) {
    order.output_tokens = whole_number(parent, name, 1, max_output_tokens).value_or(order.output_tokens);
  };
  if (simdjson::dom::object sampling;
      order.endpoint == Endpoint::generate && root["sampling_params"].get(sampling) == simdjson::SUCCESS) {
    order.samples = whole_number(sampling, "n", 1, max_choices).value_or(order.samples);
    read_cap(sampling, "max_new_tokens");
  }
  read_cap(root, "max_tokens");
  read_cap(root, "max_completion_tokens");
}

void check_limits(const Options& options, const Order& order) {
  if (order.choices() > max_choices ||
      std::uint64_t{order.choices()} * order.output_tokens > max_output_tokens) {
    throw Refusal(fmt::format("a request may ask for at most {} choices and {} tokens in all", max_choices,
                              max_output_tokens));
  }
  if (order.logprobs && order.prompt_tokens * order.samples > max_output_tokens)
    throw Refusal(fmt::format("'return_logprob' is for at most {} prompt tokens in all", max_output_tokens));
  if (!options.max_context_tokens) return;
  for (const Prompt& prompt : order.prompts) {
    if (const std::uint64_t needed = prompt.tokens + order.output_tokens;
        needed > *options.max_context_tokens) {
      throw Refusal(fmt::format("the request needs {} tokens, over the maximum context length of {}", needed,
                                *options.max_context_tokens));
    }
  }
}

std::optional<std::string> first_text_in(Element field, Endpoint endpoint) {
  std::string_view text;
  const auto error = endpoint == Endpoint::chat ? field.at(0)["content"].get(text) : field.get(text);
  return error == simdjson::SUCCESS ? std::optional<std::string>(text) : std::nullopt;
}

}  // namespace

std::optional<Endpoint> endpoint_at(std::string_view path) {
  if (path == "/v1/chat/completions") return Endpoint::chat;
  if (path == "/v1/completions") return Endpoint::completions;
  if (path == "/generate") return Endpoint::generate;
  return std::nullopt;
}

void read_order(const std::string& body, Endpoint endpoint, const Options& options, Order& order) {
  order.handoff.key.clear();
  thread_local simdjson::dom::parser parser;
  simdjson::dom::object root;
  if (const auto error = parser.parse(body).get(root); error != simdjson::SUCCESS)
    throw Refusal(fmt::format("the body is not a JSON object that this worker can read: {}",
                              simdjson::error_message(error)));

  order.endpoint = endpoint;
  order.stream = is_true(root["stream"]);
  order.stream_usage = order.stream && is_true(root["stream_options"]["include_usage"]);
  order.logprobs = endpoint == Endpoint::generate && is_true(root["return_logprob"]);
  const Element prompt = prompt_field(root, endpoint);
  PromptReader reader(options);
  read_prompts(prompt, reader, order);
  if (!options.fixture_files.empty()) order.first_text = first_text_in(prompt, endpoint);
  read_lengths(root, options, order);
  if (options.role != Role::regular) read_handoff(root, options, reader.digest(), order);
  order.rank = whole_number(root, "data_parallel_rank", 0, options.dp_size - 1);
  check_limits(options, order);
  if (options.role == Role::prefill) order.output_tokens = 1;
}

}  // namespace wattmark::mock
