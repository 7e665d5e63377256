#include "mesh/routes.hpp"

#include <algorithm>

#include "mesh/admin.hpp"

namespace wattmark::mesh {
namespace {

constexpr std::string_view one_worker = "/workers/{id}", workers_prefix = "/workers/";

// Either answers by itself, or asks the workers.
struct OwnRoute {
  std::string_view method, path;
  net::HttpResponse (*answer)(Commons&, const net::HttpRequest&) = nullptr;
  void (Survey::*ask)(const Forwarded&) = nullptr;
};

std::string_view worker_id(const net::HttpRequest& request) {
  return request.path().substr(workers_prefix.size());
}

constexpr auto own_routes = std::to_array<OwnRoute>({
    {"GET", "/health", [](auto&, auto&) { return text_reply("OK"); }},
    {"GET", "/liveness", [](auto&, auto&) { return text_reply("OK"); }},
    {"GET", "/readiness", [](auto& commons, auto&) { return readiness(commons); }},
    {"GET", "/health_generate", [](auto& commons, auto&) { return generation_health(commons); }},
    {"GET", "/v1/models", [](auto& commons, auto&) { return list_models(commons); }},
    {"GET", "/get_server_info", [](auto& commons, auto&) { return server_info(commons); }},
    {"GET", "/metrics", [](auto& commons, auto&) { return metrics_reply(commons.metrics_page()); }},
    {"GET", "/workers", [](auto& commons, auto&) { return list_workers(commons); }},
    {"POST", "/workers", [](auto& commons, auto& request) { return add_worker(commons, request.body); }},
    {"GET", one_worker,
     [](auto& commons, auto& request) { return show_worker(commons, worker_id(request)); }},
    {"PUT", one_worker,
     [](auto& commons, auto& request) { return amend_worker(commons, worker_id(request), request.body); }},
    {"DELETE", one_worker,
     [](auto& commons, auto& request) { return remove_worker(commons, worker_id(request)); }},
    {"GET", "/get_model_info", nullptr, &Survey::get_model_info},
    {"GET", "/get_loads", nullptr, &Survey::get_loads},
    {"GET", "/engine_metrics", nullptr, &Survey::get_engine_metrics},
    {"POST", "/flush_cache", nullptr, &Survey::flush_caches},
});

net::HttpResponse no_route(std::string_view path, bool generates) {
  std::string allowed = generates ? "POST" : "";
  for (const OwnRoute& route : own_routes) {
    if (route.path == path) allowed.append(allowed.empty() ? "" : ", ").append(route.method);
  }
  if (allowed.empty()) return error_reply({404, "not_found", "The router has no such route."});
  net::HttpResponse reply = error_reply({405, "method_not_allowed", "This route takes " + allowed + "."});
  reply.headers.push_back({"Allow", allowed});
  return reply;
}

}  // namespace

Routes::Routes(Lane& lane, net::Reply& reply) : lane_(lane), reply_(reply), exchange_(lane, reply) {
  lane_.meters.connections().add();
}

Routes::~Routes() {
  lane_.meters.connections().add(-1);
}

void Routes::on_request(const net::HttpRequest& request, Instant arrived) {
  std::string_view path = request.path();
  const auto* endpoint = std::ranges::find(endpoint_paths, path);
  const bool generates = endpoint != endpoint_paths.end();
  if (generates && request.method == "POST") {
    return exchange_.start(request, static_cast<Endpoint>(endpoint - endpoint_paths.begin()), arrived);
  }

  if (path.starts_with(workers_prefix)) path = one_worker;
  const std::string_view method = request.method == "HEAD" ? "GET" : request.method.c_str();
  const auto* route = std::ranges::find_if(
      own_routes, [&](const OwnRoute& each) { return each.path == path && each.method == method; });
  const bool found = route != own_routes.end();
  const auto send = [this, arrived, verb = request.method,
                     series = found ? route->path : "other"](const net::HttpResponse& response) {
    lane_.meters.count_other(verb, series, response, net::Loop::now() - arrived);
    reply_.send(response);
  };
  if (!found) return send(no_route(path, generates));
  // Any web page can make a browser post to a local port, and could so divert every prompt.
  if (method != "GET" && net::find_header(request.headers, "Origin")) {
    return send(error_reply({403, "origin_refused", "The router takes no changes from a web page."}));
  }
  if (route->answer != nullptr) return send(route->answer(lane_.commons, request));
  Forwarded client;
  client.read(request, lane_.config);
  survey_ = std::make_unique<Survey>(lane_, send);
  (*survey_.*route->ask)(client);
}

}  // namespace wattmark::mesh
