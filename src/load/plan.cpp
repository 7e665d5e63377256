#include "load/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/json_fields.hpp"
#include "base/text.hpp"
#include "net/url.hpp"

namespace wattmark::workload {
BOOST_DESCRIBE_ENUM(Endpoint, chat, completions)
BOOST_DESCRIBE_ENUM(FileFormat, detect, mooncake, weka, prompts, sharegpt)
BOOST_DESCRIBE_ENUM(CacheBust, repeats, always, never)
BOOST_DESCRIBE_STRUCT(Lengths, (), (mean, min, max, deviation))
BOOST_DESCRIBE_STRUCT(Spec, (),
                      (endpoint, input, output, prefix_tokens, prefix_pool, turns, turns_deviation,
                       turn_delay_s, turn_delay_deviation_s, file, format, max_entries, max_context_tokens,
                       idle_gap_cap_s, max_turns, mooncake_block_tokens, cache_bust, start_min_ratio,
                       start_max_ratio, warm_up_turns_per_lane))
}  // namespace wattmark::workload

namespace wattmark::load {

BOOST_DESCRIBE_ENUM(Arrivals, poisson, constant, gamma)
BOOST_DESCRIBE_STRUCT(Target, (),
                      (model, stream, ignore_eos, max_tokens_field, extra_body, omitted_fields,
                       request_timeout_s))
BOOST_DESCRIBE_STRUCT(Pacing, (),
                      (concurrency, requests_per_s, arrivals, gamma_shape, fixed_schedule, speedup, ramp_s,
                       max_in_flight))
BOOST_DESCRIBE_STRUCT(Extent, (), (requests, conversations, duration_s))
BOOST_DESCRIBE_STRUCT(GoodputLimits, (), (ttft_ms, tpot_ms, e2e_ms, min_tokens_per_s_per_user))
BOOST_DESCRIBE_STRUCT(Plan, (),
                      (target, workload, tokenizer, calibrate, count_with_tokenizer, seed, pacing, warm_up,
                       extent, grace_s, warm_up_grace_s, max_total_tokens, goodput, max_failure_share,
                       discover_metrics, metrics_interval_s, threads))

namespace {

void require(bool holds, const std::string& problem, const std::string& remedy) {
  if (!holds) throw InputError(problem, remedy);
}

void check_pacing(const Pacing& pacing) {
  require(pacing.concurrency != 0U && pacing.concurrency <= max_concurrency && pacing.max_in_flight != 0U,
          "the concurrency is out of range", fmt::format("give a number from 1 to {}", max_concurrency));
  require(!pacing.requests_per_s || *pacing.requests_per_s > 0, "the request rate is not above 0",
          "give one that is");
  require(pacing.gamma_shape > 0 && pacing.speedup > 0, "the gamma shape or the speed-up is not above 0",
          "give one that is");
  require(!(pacing.fixed_schedule && pacing.requests_per_s),
          "a fixed schedule cannot also have a request rate", "drop one; --speedup makes a schedule faster");
  require(!(pacing.fixed_schedule && pacing.ramp_s > 0), "a fixed schedule cannot have a ramp", "drop one");
}

void check_omitted_fields(const Target& target) {
  std::vector<std::string> known{"model",
                                 "messages",
                                 "prompt",
                                 "stream",
                                 "stream_options",
                                 "ignore_eos",
                                 "max_tokens",
                                 "max_completion_tokens",
                                 target.max_tokens_field};
  for (const auto& field : target.extra_body) known.emplace_back(field.key());
  for (const std::string& name : target.omitted_fields) {
    if (std::ranges::find(known, name) != known.end()) continue;
    throw InputError(fmt::format("no request has a body field '{}' to leave out", printable(name, 60)),
                     fmt::format("the nearest is '{}'", nearest_word(name, known)));
  }
}

void check_target(const Target& target) {
  net::parse_url(target.url);
  require(target.request_timeout_s > 0, "the request timeout is not above 0", "give one that is");
  net::check_header({"Authorization", target.api_key});
  for (const auto& header : target.headers) net::check_header(header);
  for (const char* name : {"Content-Length", "Transfer-Encoding"}) {
    require(!net::find_header(target.headers, name), fmt::format("the {} header cannot be set", name),
            "remove it");
  }
  for (const char* name : {"messages", "prompt"}) {
    require(!target.extra_body.contains(name), fmt::format("the body field '{}' cannot be replaced", name),
            "give your own prompts in a file, with --prompts");
  }
  // Usage adds up the tokens of all the replies, so TPOT would read as a fraction of the true one.
  for (const char* name : {"n", "best_of"}) {
    require(number_member(target.extra_body, name) <= 1.0,
            fmt::format("the body field '{}' asks for several replies, which cannot be timed as one", name),
            "leave it out, and raise the concurrency instead");
  }
  check_omitted_fields(target);
}

bool omits(const Target& target, std::string_view name) {
  return std::ranges::find(target.omitted_fields, name) != target.omitted_fields.end();
}

// A cap on total tokens holds only if each request's own cap is the one that it reserves.
void check_replies_are_bounded(const Target& target) {
  require(!omits(target, target.max_tokens_field),
          "total tokens cannot be capped when requests carry no cap of their own",
          "keep the field, or name the one that the server takes with --max-tokens-field");
  require(!sets_own_cap(target),
          "total tokens cannot be capped when an extra body field sets the reply's cap",
          "give the length with --osl");
}

}  // namespace

void check(const Plan& plan) {
  check_target(plan.target);
  check_pacing(plan.pacing);
  require(plan.extent.requests != 0U && plan.extent.conversations != 0U && plan.extent.duration_s != 0.0,
          "the run would send nothing", "give a request count or a duration above 0");
  require(plan.threads >= 1 && plan.threads <= max_threads, "the number of threads is out of range",
          fmt::format("give a number from 1 to {}", max_threads));
  require(!plan.count_with_tokenizer || !plan.tokenizer.empty(), "there is no tokenizer to count with",
          "give --tokenizer");
  require(plan.target.stream || !plan.goodput.needs_stream(),
          "replies that are not streamed have no TTFT or TPOT to hold to a limit",
          "stream them, or limit e2e_ms alone");
  if (plan.max_total_tokens) check_replies_are_bounded(plan.target);
}

bool sets_own_cap(const Target& target) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{target.max_tokens_field, "max_tokens", "max_completion_tokens"},
      [&](std::string_view name) { return target.extra_body.contains(name) && !omits(target, name); });
}

void for_each_secret(json::value& body, const std::function<void(json::value&)>& visit) {
  if (auto* items = body.if_array()) {
    for (auto& item : *items) for_each_secret(item, visit);
  } else if (auto* fields = body.if_object()) {
    for (auto& field : *fields)
      names_a_secret(field.key()) ? visit(field.value()) : for_each_secret(field.value(), visit);
  }
}

json::object to_json(const Plan& plan) {
  json::object object = fields_to_json(plan).as_object();
  json::object& target = object["target"].as_object();
  target["url"] = net::parse_url(plan.target.url).text();
  target["path"] = plan.target.path.substr(0, plan.target.path.find('?'));
  json::array& names = target["header_names"].emplace_array();
  for (const auto& header : plan.target.headers) names.emplace_back(header.name);
  for_each_secret(target["extra_body"], [](json::value& secret) { secret = "(hidden)"; });
  json::array& urls = object["metrics_urls"].emplace_array();
  for (const auto& url : plan.metrics_urls) urls.emplace_back(net::parse_url(url).text());
  return object;
}

}  // namespace wattmark::load
