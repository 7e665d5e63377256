#include "mock/mock.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "mock/engine.hpp"
#include "net/connection.hpp"

namespace wattmark::mock {
namespace {

net::HttpResponse json_reply(const json::value& body, int status = 200) {
  return {status, reply_headers("application/json"), compact_json(body)};
}

net::HttpResponse error_reply(int status, const std::string& message) {
  const json::object error{{"message", message}, {"type", "invalid_request_error"}, {"code", status}};
  return json_reply(json::object{{"error", error}}, status);
}

net::HttpResponse models_reply(const Engine& engine) {
  const json::object model{{"id", engine.options.model}, {"object", "model"}, {"owned_by", "wattmark"}};
  return json_reply(json::object{{"object", "list"}, {"data", json::array{json::value(model)}}});
}

net::HttpResponse stats_reply(const Engine& engine) {
  json::object stats{{"requests", engine.requests},
                     {"chunks", engine.chunks},
                     {"connections", engine.connections},
                     {"open_requests", engine.running},
                     {"peak_open_requests", engine.peak_running},
                     {"first_request_unix_s", nullptr}};
  if (engine.first_request_at)
    stats["first_request_unix_s"] = to_seconds(engine.first_request_at->time_since_epoch());
  return json_reply(stats);
}

net::HttpResponse metrics_reply(const Engine& engine) {
  const auto metric = [](std::string_view name, std::string_view type, std::uint64_t value) {
    return fmt::format("# TYPE vllm:{0} {1}\nvllm:{0} {2}\n", name, type, value);
  };
  return {200, reply_headers("text/plain; version=0.0.4"),
          metric("num_requests_running", "gauge", engine.running) +
              metric("prompt_tokens_total", "counter", engine.prompt_tokens) +
              metric("generation_tokens_total", "counter", engine.generated_tokens)};
}

class Routes final : public net::Responder {
 public:
  Routes(Engine& engine, net::Loop& loop, net::Reply& reply)
      : engine_(engine), reply_(reply), generation_(engine, loop, reply) {
    ++engine_.connections;
  }

  void on_request(const net::HttpRequest& request, Instant arrived) override {
    const std::string_view path = request.path();
    const bool chat = path == "/v1/chat/completions";
    if (chat || path == "/v1/completions") {
      if (request.method != "POST") return reply_.send(error_reply(405, "use POST"));
      return generate(request.body, chat, arrived);
    }
    if (path == "/v1/models") return reply_.send(models_reply(engine_));
    if (path == "/health") return reply_.send(json_reply(json::object{{"status", "ok"}}));
    if (path == "/metrics") return reply_.send(metrics_reply(engine_));
    if (path == "/stats") return reply_.send(stats_reply(engine_));
    reply_.send(error_reply(404, "no such route"));
  }

 private:
  void generate(const std::string& body, bool chat, Instant arrived) {
    auto parsed = read_order(body, chat);
    if (const auto* problem = std::get_if<std::string>(&parsed))
      return reply_.send(error_reply(400, *problem));
    auto& order = std::get<Order>(parsed);
    if (!order.output_tokens) order.output_tokens = engine_.options.default_output_tokens;
    const std::uint64_t needed = order.prompt_tokens + *order.output_tokens;
    if (const auto limit = engine_.options.max_context_tokens; limit && needed > *limit) {
      return reply_.send(error_reply(
          400,
          fmt::format("the request needs {} tokens, over the maximum context length of {}", needed, *limit)));
    }
    generation_.start(order, arrived);
  }

  Engine& engine_;
  net::Reply& reply_;
  Generation generation_;
};

}  // namespace

void serve(const Options& options, const std::function<void(std::uint16_t)>& on_listening,
           const StopFlag& stop) {
  net::raise_open_file_limit();
  Engine engine{.options = options, .model_json = compact_json(json::value(options.model))};
  net::Loop loop(net::make_epoll_poller());
  const net::Server server(
      loop, {.host = options.host, .port = options.port, .max_body_bytes = std::size_t{256} << 20},
      [&](net::Reply& reply) { return std::make_unique<Routes>(engine, loop, reply); });
  on_listening(server.port());
  while (!stop) loop.step(std::chrono::milliseconds(100));
}

}  // namespace wattmark::mock
