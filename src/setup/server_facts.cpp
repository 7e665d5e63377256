#include "setup/server_facts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "load/endpoint.hpp"
#include "net/fetch.hpp"

namespace wattmark::setup {
namespace {

class ServerPages {
 public:
  explicit ServerPages(const ServerAccess& access)
      : route_(net::parse_url(access.url), access.ca_file), api_root_(load::api_root(route_.url().path)) {
    if (access.api_key.empty() || !route_.url().credentials.empty()) return;
    headers_.push_back({"Authorization", "Bearer " + access.api_key});
    net::check_header(headers_.back());
  }

  std::string name() const { return route_.url().text(); }

  net::HttpResponse model_list() const {
    try {
      return get(api_root_ + "/models");
    } catch (const Failure& failure) {
      throw Failure(failure.problem(), "check the URL, and that the server is running");
    }
  }

  // An engine's own page, beside "/v1". Null if it has none.
  json::value own_page(const char* path) const {
    if (!api_root_.ends_with("/v1")) return nullptr;
    try {
      const net::HttpResponse reply = get(api_root_.substr(0, api_root_.size() - 3) + path);
      return reply.status == 200 ? try_parse_json(reply.body).value_or(nullptr) : nullptr;
    } catch (const Failure&) {
      return nullptr;
    }
  }

 private:
  net::HttpResponse get(const std::string& path) const {
    const StopFlag never(false);
    return net::fetch(route_, {.target = path + route_.url().query, .headers = headers_},
                      std::chrono::seconds(10), never);
  }

  net::Route route_;
  std::string api_root_;
  net::Headers headers_;
};

std::optional<std::uint64_t> count_member(const json::value& object, std::string_view key) {
  const auto number = number_member(object, key);
  if (!number || *number < 1 || *number > 1e12) return std::nullopt;
  return static_cast<std::uint64_t>(*number);
}

std::string engine_of_owner(std::string_view owner) {
  constexpr std::array<std::pair<std::string_view, const char*>, 5> engines{{{"llamacpp", "llama.cpp"},
                                                                             {"vllm", "vllm"},
                                                                             {"sglang", "sglang"},
                                                                             {"atom", "atom"},
                                                                             {"wattmark", "mock"}}};
  for (const auto& [word, engine] : engines) {
    if (word == owner) return engine;
  }
  return {};
}

void read_model_card(const json::value& card, ServerFacts& facts) {
  facts.engine = engine_of_owner(string_member(card, "owned_by").value_or(""));
  for (const char* key : {"max_model_len", "context_length", "context_window", "max_context_length"}) {
    if (!facts.context_tokens) facts.context_tokens = count_member(card, key);
  }
}

void read_engine_page(const ServerPages& pages, ServerFacts& facts) {
  if (facts.engine == "llama.cpp") {
    // Its card has only the context that the model was trained for.
    const json::value props = pages.own_page("/props");
    if (const json::value* slot = member(props, "default_generation_settings"))
      facts.context_tokens = count_member(*slot, "n_ctx");
    facts.slots = count_member(props, "total_slots");
  } else if (facts.engine == "sglang" || facts.engine == "mock") {
    const json::value info = pages.own_page("/get_server_info");
    if (!facts.context_tokens) facts.context_tokens = count_member(info, "context_length");
    facts.slots = count_member(info, "max_running_requests");
  }
}

}  // namespace

ServerFacts ask_server(const ServerAccess& access, const std::string& model) {
  const ServerPages pages(access);
  const net::HttpResponse reply = pages.model_list();
  const std::string answer =
      fmt::format("{} answered HTTP {} when asked for its models", pages.name(), reply.status);
  if (reply.status == 401 || reply.status == 403) throw Failure(answer, "put its key in OPENAI_API_KEY");
  if (reply.status >= 500) throw Failure(answer, "wait until it has loaded its model, or see its log");

  ServerFacts facts{.model = model};
  const json::value listing = try_parse_json(reply.body).value_or(nullptr);
  const json::value* cards = member(listing, "data");
  if (cards != nullptr && cards->is_array()) {
    for (const json::value& card : cards->get_array()) {
      const std::string_view id = string_member(card, "id").value_or("");
      if (id.empty()) continue;
      facts.models.emplace_back(id);
      if (facts.model.empty()) facts.model = id;
      if (id == facts.model) read_model_card(card, facts);
    }
  }
  if (facts.model.empty()) {
    throw InputError(fmt::format("{} lists no model (HTTP {})", pages.name(), reply.status),
                     "check that the URL is that of an OpenAI-compatible API, or name a model with --model");
  }
  if (!facts.models.empty() && std::ranges::count(facts.models, facts.model) == 0) {
    throw InputError(fmt::format("{} has no model '{}'", pages.name(), printable(model, 100)),
                     fmt::format("the nearest is '{}'", printable(nearest_word(model, facts.models))));
  }
  read_engine_page(pages, facts);
  return facts;
}

}  // namespace wattmark::setup
