#include "load/endpoint.hpp"

#include <fmt/compile.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/replace.hpp"
#include "base/text.hpp"
#include "net/fetch.hpp"
#include "net/proxy.hpp"

namespace wattmark::load {
namespace {

std::string generation_target(const net::Url& url, const std::string& own_path, bool chat) {
  if (own_path.empty()) return api_root(url.path) + (chat ? "/chat/completions" : "/completions") + url.query;
  const net::Url own = net::parse_url("host/" + own_path.substr(own_path.starts_with('/') ? 1 : 0));
  std::string base = url.path;
  while (base.ends_with('/')) base.pop_back();
  if (base.ends_with(own.path)) base.resize(base.size() - own.path.size());
  if (base.ends_with("/v1") && own.path.starts_with("/v1/")) base.resize(base.size() - 3);
  return base + own.path + (own.query.empty() ? url.query : own.query);
}

// A header can hold several, as in "a=b; c=d", or follow a scheme, as in "Bearer b".
void add_header_secrets(std::string_view value, std::vector<std::string>& secrets) {
  for (auto part : split(value, ';')) {
    part = trimmed(part);
    part.remove_prefix(part.rfind(' ') + 1);
    secrets.emplace_back(part);
    secrets.emplace_back(part.substr(part.find('=') + 1));
  }
}

std::vector<std::string> secrets_of(const Target& target, const net::Url& url) {
  std::vector<std::string> secrets{target.api_key, url.credentials.substr(url.credentials.find(':') + 1)};
  if (!url.credentials.empty()) add_header_secrets(net::basic_authorization(url.credentials), secrets);
  for (const auto& header : target.headers) add_header_secrets(header.value, secrets);
  for (const std::string_view query : {std::string_view(url.query), std::string_view(target.path)}) {
    if (query.find('?') == std::string_view::npos) continue;
    for (const auto pair : split(query, '&')) secrets.emplace_back(pair.substr(pair.find('=') + 1));
  }
  json::value body = target.extra_body;
  for_each_secret(body, [&](json::value& secret) {
    if (secret.is_string()) secrets.emplace_back(secret.as_string());
  });
  // Hiding a very short value would only garble the message.
  std::erase_if(secrets, [](const std::string& secret) { return secret.size() < 4; });
  return secrets;
}

}  // namespace

std::string api_root(std::string path) {
  while (path.ends_with('/')) path.pop_back();
  for (const std::string_view endpoint : {"/chat/completions", "/completions"}) {
    if (path.ends_with(endpoint)) return path.substr(0, path.size() - endpoint.size());
  }
  const bool versioned = std::ranges::any_of(split(path, '/'), [](std::string_view part) {
    return part.size() >= 2 && part[0] == 'v' && std::isdigit(static_cast<unsigned char>(part[1])) != 0;
  });
  return versioned ? path : path + "/v1";
}

Endpoint::Endpoint(const Target& target, workload::Endpoint type, const StopFlag& stop)
    : route_(net::parse_url(target.url), target.ca_file),
      chat_(type == workload::Endpoint::chat),
      timeout_(from_seconds(target.request_timeout_s)),
      secrets_(secrets_of(target, route_.url())),
      model_(target.model) {
  net::Headers headers = target.headers;
  const auto by_default = [&](const char* name, std::string value) {
    if (!net::find_header(headers, name)) headers.push_back({name, std::move(value)});
  };
  if (!target.api_key.empty() && route_.url().credentials.empty())
    by_default("Authorization", "Bearer " + target.api_key);
  if (model_.empty())
    model_ = first_model(api_root(route_.url().path) + "/models" + route_.url().query, headers, stop);
  lay_out_body(target);

  by_default("Content-Type", "application/json");
  by_default("Accept", streams_ ? "text/event-stream" : "application/json");
  head_ = route_.request_head("POST", generation_target(route_.url(), target.path, chat_), headers);
  sends_request_id_ = !net::find_header(headers, "X-Request-ID");
  sends_correlation_id_ = !net::find_header(headers, "X-Correlation-ID");
}

std::string Endpoint::first_model(const std::string& path, const net::Headers& headers,
                                  const StopFlag& stop) const {
  const Duration patience = std::min<Duration>(timeout_, std::chrono::seconds(10));
  const auto response = net::fetch(route_, {.target = path, .headers = headers}, patience, stop);
  const auto listing = try_parse_json(response.body);
  const json::value* models = listing ? member(*listing, "data") : nullptr;
  if (models != nullptr && models->is_array() && !models->as_array().empty()) {
    if (const auto id = string_member(models->as_array()[0], "id")) return std::string(*id);
  }
  if (response.status == 401 || response.status == 403) {
    throw Failure(
        fmt::format("{} refused to list its models (HTTP {})", route_.url().text(), response.status),
        "check the key in OPENAI_API_KEY or --api-key, or name a model with --model");
  }
  throw Failure(fmt::format("{} lists no model (HTTP {})", route_.url().text(), response.status),
                "name one with --model");
}

void Endpoint::lay_out_body(const Target& target) {
  const auto left_out = [&](std::string_view name) {
    return std::ranges::find(target.omitted_fields, name) != target.omitted_fields.end();
  };
  json::object fields{{"model", model_}, {"stream", target.stream}};
  if (target.ignore_eos && sets_own_cap(target)) fields["ignore_eos"] = true;
  for (const auto& field : target.extra_body) fields[field.key()] = field.value();
  streams_ = fields["stream"] == true && !left_out("stream");
  if (streams_) fields.emplace("stream_options", json::object{{"include_usage", true}});
  for (const auto& name : target.omitted_fields) fields.erase(name);
  fixes_length_ = fields.contains("ignore_eos") && fields["ignore_eos"] == true;

  body_start_ = compact_json(fields);
  body_start_.pop_back();
  bool first = fields.empty();
  const auto key = [&](const std::string& name) {
    if (left_out(name) || fields.contains(name)) return std::string();
    return (std::exchange(first, false) ? "" : ",") + compact_json(json::value(name)) + ":";
  };
  prompt_key_ = key(chat_ ? "messages" : "prompt");
  // Without a cap, a reply that may not end would run to the end of the context. So the two go together.
  cap_key_ = length_key_ = key(target.max_tokens_field);
  if (target.ignore_eos && !cap_key_.empty() && !left_out("ignore_eos") && !fields.contains("ignore_eos")) {
    length_key_.insert(length_key_.find('"'), R"("ignore_eos":true,)");
    fixes_length_ = true;
  }
}

std::string Endpoint::request(std::string_view prompt_json, std::optional<std::uint32_t> output_tokens,
                              const RequestName& name, bool may_end_early) const {
  const std::string& cap_key = may_end_early ? cap_key_ : length_key_;
  if (prompt_key_.empty()) prompt_json = {};
  const fmt::format_int cap(output_tokens ? *output_tokens : 1);
  const bool capped = output_tokens && !cap_key.empty();
  const std::size_t body_size = body_start_.size() + prompt_key_.size() + prompt_json.size() +
                                (capped ? cap_key.size() + cap.size() : 0) + 1;

  fmt::basic_memory_buffer<char, 256> lines;
  const auto out = fmt::appender(lines);
  if (sends_request_id_) {
    fmt::format_to(out, FMT_COMPILE("X-Request-ID: {}-{}-{}-{}\r\n"), name.scope, name.conversation,
                   name.agent, name.turn);
  }
  if (sends_correlation_id_) {
    fmt::format_to(out, FMT_COMPILE("X-Correlation-ID: {}-{}-{}\r\n"), name.scope, name.conversation,
                   name.agent);
  }
  fmt::format_to(out, FMT_COMPILE("Content-Length: {}\r\n\r\n"), body_size);

  std::string wire;
  wire.reserve(head_.size() + lines.size() + body_size);
  wire.append(head_)
      .append(lines.data(), lines.size())
      .append(body_start_)
      .append(prompt_key_)
      .append(prompt_json);
  if (capped) wire.append(cap_key).append(cap.data(), cap.size());
  wire += '}';
  return wire;
}

std::string Endpoint::prompt_json(std::string_view text) const {
  std::string out = chat_ ? R"([{"role":"user","content":)" : "";
  append_json_string(out, text);
  return chat_ ? out + "}]" : out;
}

std::string Endpoint::without_secrets(std::string message) const {
  constexpr std::size_t searched_bytes = 16384;  // Far more than is kept, so that no secret is cut in two.
  if (message.size() > searched_bytes) message.resize(searched_bytes);
  for (const auto& secret : secrets_) message = with_all_replaced(message, secret, "***");
  return printable(message);
}

}  // namespace wattmark::load
