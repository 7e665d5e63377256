#include "mock/status.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.hpp"
#include "mock/replies.hpp"

namespace wattmark::mock {
namespace {

net::HttpResponse json_reply(const json::value& body) {
  return {200, reply_headers("application/json"), compact_json(body)};
}

struct RankTotals {
  explicit RankTotals(const Engine& engine) {
    for (const Rank& rank : engine.ranks) {
      running += rank.scheduler.running();
      open_tokens += rank.open_tokens;
      cache.query_tokens += rank.scheduler.cache_counts().query_tokens;
      cache.hit_tokens += rank.scheduler.cache_counts().hit_tokens;
      cache.hit_requests += rank.scheduler.cache_counts().hit_requests;
    }
    waiting = engine.open_requests - running;
  }

  std::uint64_t running = 0, waiting = 0, open_tokens = 0;
  Scheduler::CacheCounts cache;
};

json::value models(const Engine& engine) {
  json::array listed;
  const auto list = [&listed](const std::string& name) {
    const json::value model =
        json::object{{"id", name}, {"object", "model"}, {"created", 0}, {"owned_by", "wattmark"}};
    if (std::ranges::find(listed, model) == listed.end()) listed.push_back(model);
  };
  list(engine.options.model);
  // A router sends a worker only the models that it lists.
  for (const Fixture& fixture : engine.fixtures) list(fixture.model);
  return json::object{{"object", "list"}, {"data", std::move(listed)}};
}

json::object model_info(const Options& options) {
  return {{"model_path", options.model}, {"served_model_name", options.model}, {"is_generation", true}};
}

json::value server_info(const Options& options) {
  json::object info = model_info(options);
  info["model_id"] = options.model;
  info["dp_size"] = options.dp_size;
  info["tp_size"] = options.tp_size;
  info["context_length"] = or_null(options.max_context_tokens);
  info["max_running_requests"] = or_null(options.capacity.max_running);
  info["disaggregation_mode"] = options.role == Role::regular ? "null" : name_of(options.role);
  info["disaggregation_bootstrap_port"] = or_null(options.bootstrap_port);
  info["simulated"] = true;
  return info;
}

json::value transfer_info(const Options& options) {
  json::object info{{"tp_size", options.tp_size},
                    {"dp_size", options.dp_size},
                    {"kv_role", nullptr},
                    {"handshake_port", or_null(options.bootstrap_port)}};
  if (options.role != Role::regular)
    info["kv_role"] = options.role == Role::prefill ? "kv_producer" : "kv_consumer";
  return info;
}

json::value loads(const Engine& engine) {
  json::array list;
  for (const Rank& rank : engine.ranks) {
    list.push_back(json::object{{"dp_rank", list.size()},
                                {"num_reqs", rank.open_requests},
                                {"num_waiting_reqs", rank.open_requests - rank.scheduler.running()},
                                {"num_tokens", rank.open_tokens}});
  }
  return list;
}

json::value stats(const Engine& engine) {
  const RankTotals totals(engine);
  const auto only_if = [](bool applies, std::uint64_t count) {
    return applies ? json::value(count) : json::value(nullptr);
  };
  const bool prefill = engine.options.role == Role::prefill;
  json::array by_rank;
  for (const Rank& rank : engine.ranks) by_rank.emplace_back(rank.requests);
  json::object all{{"requests", engine.requests},
                   {"chunks", engine.chunks},
                   {"connections", engine.connections},
                   {"open_requests", engine.open_requests},
                   {"peak_open_requests", engine.peak_open_requests},
                   {"first_request_unix_s", nullptr},
                   {"running_requests", totals.running},
                   {"waiting_requests", totals.waiting},
                   {"completed_requests", engine.completed},
                   {"cancelled_requests", engine.cancelled},
                   {"failed_requests", engine.failed},
                   {"refused_requests", engine.refused},
                   {"faults", engine.faults},
                   {"prompt_tokens", engine.prompt_tokens},
                   {"generated_tokens", engine.generated_tokens},
                   {"cache_query_tokens", only_if(engine.has_cache(), totals.cache.query_tokens)},
                   {"cache_hit_tokens", only_if(engine.has_cache(), totals.cache.hit_tokens)},
                   {"cache_hit_requests", only_if(engine.has_cache(), totals.cache.hit_requests)},
                   {"transfers", only_if(prefill, engine.transfers.completed())},
                   {"held_transfers", only_if(prefill, engine.transfers.held())}};
  all["requests_by_rank"] = std::move(by_rank);
  if (engine.first_request_at)
    all["first_request_unix_s"] = to_seconds(engine.first_request_at->time_since_epoch());
  return all;
}

std::string histogram_text(std::string_view name, const Histogram& histogram) {
  std::string text = fmt::format("# TYPE vllm:{} histogram\n", name);
  std::uint64_t count = 0;
  for (std::size_t bucket = 0; bucket < histogram.counts.size(); ++bucket) {
    const std::string bound = bucket < Histogram::bounds_ms.size()
                                  ? fmt::format("{}", static_cast<double>(Histogram::bounds_ms[bucket]) / 1e3)
                                  : "+Inf";
    text += fmt::format("vllm:{}_bucket{{le=\"{}\"}} {}\n", name, bound, count += histogram.counts[bucket]);
  }
  return text + fmt::format("vllm:{0}_sum {1}\nvllm:{0}_count {2}\n", name, histogram.sum_ns / 1e9, count);
}

std::string metrics(const Engine& engine) {
  const RankTotals totals(engine);
  std::string page;
  const auto add = [&](std::string_view name, auto value) {
    page += fmt::format("# TYPE vllm:{0} {1}\nvllm:{0} {2}\n", name,
                        name.ends_with("_total") ? "counter" : "gauge", value);
  };
  add("num_requests_running", totals.running);
  add("num_requests_waiting", totals.waiting);
  add("prompt_tokens_total", engine.prompt_tokens);
  add("generation_tokens_total", engine.generated_tokens);
  page += "# TYPE vllm:request_success_total counter\n";
  for (const auto& [reason, count] :
       {std::pair{"length", engine.completed}, {"abort", engine.cancelled}, {"error", engine.failed}}) {
    page += fmt::format("vllm:request_success_total{{finished_reason=\"{}\"}} {}\n", reason, count);
  }
  if (engine.has_cache()) {
    const auto room = static_cast<double>(engine.options.capacity.cache_tokens * engine.ranks.size());
    add("kv_cache_usage_perc", std::min(1.0, static_cast<double>(totals.open_tokens) / room));
    add("prefix_cache_queries_total", totals.cache.query_tokens);
    add("prefix_cache_hits_total", totals.cache.hit_tokens);
  }
  return page + histogram_text("request_queue_time_seconds", engine.queue_times) +
         histogram_text("time_to_first_token_seconds", engine.first_token_times) +
         histogram_text("inter_token_latency_seconds", engine.token_gaps) +
         histogram_text("e2e_request_latency_seconds", engine.request_times);
}

}  // namespace

std::optional<net::HttpResponse> status_reply(const Engine& engine, std::string_view path) {
  const Options& options = engine.options;
  if (path == "/health" || path == "/health_generate") {
    if (options.fault.health && options.fault.is_active()) return error_reply(503, "injected fault");
    return json_reply(json::object{{"status", "ok"}});
  }
  if (path == "/v1/models") return json_reply(models(engine));
  if (path == "/model_info" || path == "/get_model_info") return json_reply(model_info(options));
  if (path == "/server_info" || path == "/get_server_info") return json_reply(server_info(options));
  if (path == "/kv_transfer_info") return json_reply(transfer_info(options));
  if (path == "/get_load") return json_reply(loads(engine));
  if (path == "/stats") return json_reply(stats(engine));
  if (path == "/metrics")
    return net::HttpResponse{200, reply_headers("text/plain; version=0.0.4"), metrics(engine)};
  return std::nullopt;
}

net::HttpResponse query_reply(const Engine& engine) {
  json::object ranks;
  for (std::size_t rank = 0; rank < engine.ranks.size(); ++rank)
    ranks[std::to_string(rank)].emplace_object()["engine_id"] = engine.ranks[rank].engine_id;
  return json_reply(ranks);
}

}  // namespace wattmark::mock
