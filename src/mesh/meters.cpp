#include "mesh/meters.hpp"

#include <algorithm>

namespace wattmark::mesh {
namespace {

constexpr Label over_http("connection_mode", "http");

Counter& responses(Metrics& metrics, int status, std::string_view code) {
  return metrics.counter("http_responses_total",
                         labels({{"status_code", std::to_string(status)}, {"error_code", code}}));
}

Counter& retries_counter(Metrics& metrics, Role role, Endpoint endpoint, bool exhausted) {
  return metrics.counter(
      exhausted ? "worker_retries_exhausted_total" : "worker_retries_total",
      labels({{"worker_type", name_of(role)}, {"endpoint", endpoint_names[index_of(endpoint)]}}));
}

Counter& worker_errors(Metrics& metrics, Role role, bool timed_out) {
  const Label type("error_type", timed_out ? "timeout" : "backend_error");
  return metrics.counter("worker_errors_total", labels({{"worker_type", name_of(role)}, over_http, type}));
}

Counter& request_errors(Metrics& metrics, const std::string& route_labels, std::string_view type) {
  return metrics.counter("router_request_errors_total", route_labels + "," + labels({{"error_type", type}}));
}

std::string_view error_type(int status, std::string_view code) {
  if (code.starts_with("no_") || code == "model_not_found") return "no_workers";
  if (code == "client_closed") return code;
  if (status == 408 || status == 504) return "timeout";
  return status >= 500 || status == 429 ? "backend_error" : "validation_error";
}

}  // namespace

RouteMeters::RouteMeters(Metrics& metrics, const Config& config, std::string model, Endpoint endpoint)
    : metrics_(metrics), model_(std::move(model)), endpoint_(endpoint) {
  const std::string http = labels({{"method", "POST"}, {"path", endpoint_paths[index_of(endpoint)]}});
  const std::string tokens = labels({{"router_type", "http"},
                                     {"backend_type", config.disaggregated ? "pd" : "regular"},
                                     {"model", model_},
                                     {"endpoint", endpoint_names[index_of(endpoint)]}});
  route_labels_ = tokens + "," + labels({over_http});
  http_requests_ = &metrics.counter("http_requests_total", http);
  http_duration_ = &metrics.histogram("http_request_duration_seconds", http);
  successes_ = &responses(metrics, 200, "");
  requests_ = {&metrics.counter("router_requests_total", route_labels_ + R"(,streaming="false")"),
               &metrics.counter("router_requests_total", route_labels_ + R"(,streaming="true")")};
  duration_ = &metrics.histogram("router_request_duration_seconds", route_labels_);
  ttft_ = &metrics.histogram("router_ttft_seconds", tokens);
  tpot_ = {&metrics.histogram("router_tpot_seconds", tokens + R"(,counted_by="events")"),
           &metrics.histogram("router_tpot_seconds", tokens + R"(,counted_by="usage")")};
  // Faults are listed from zero: Prometheus sees no increase in a series that first appears at 1.
  for (const char* type : {"no_workers", "timeout", "backend_error"})
    request_errors(metrics, route_labels_, type);
  for (const Role role : {Role::regular, Role::prefill, Role::decode}) {
    if ((role == Role::regular) == config.disaggregated) continue;
    for (const bool either : {false, true}) {
      retries_counter(metrics, role, endpoint, either);
      worker_errors(metrics, role, either);
    }
    const Label policy("policy", policy_names[index_of(config.policy_for(role))]);
    selections_[index_of(role)] =
        &metrics.counter("worker_selection_total",
                         labels({{"worker_type", name_of(role)}, over_http, {"model", model_}, policy}));
  }
}

void RouteMeters::count_request(bool streams) {
  http_requests_->add();
  requests_[streams ? 1 : 0]->add();
}

void RouteMeters::count_retry(Role role, bool exhausted) {
  retries_counter(metrics_, role, endpoint_, exhausted).add();
}

void RouteMeters::count_worker_error(Role role, bool timed_out) {
  worker_errors(metrics_, role, timed_out).add();
}

void RouteMeters::count_reply(int status, std::string_view code, Duration took) {
  http_duration_->observe(took);
  (status == 200 && code.empty() ? *successes_ : responses(metrics_, status, code)).add();
  // A quick failure is no short request.
  if (status < 400 && code.empty()) return duration_->observe(took);
  request_errors(metrics_, route_labels_, error_type(status, code)).add();
}

void RouteMeters::time_tokens(const StreamMeter& stream, Instant asked_at) {
  if (const auto first = stream.first_token_at()) ttft_->observe(*first - asked_at);
  if (const auto pace = stream.time_per_token()) tpot_[stream.has_usage() ? 1 : 0]->observe(*pace);
}

Meters::Meters(Metrics& metrics, const Config& config)
    : metrics_(metrics),
      config_(config),
      allowed_(metrics.counter("http_rate_limit_total", R"(result="allowed")")),
      rejected_(metrics.counter("http_rate_limit_total", R"(result="rejected")")),
      connections_(metrics.counter("http_connections_active")) {}

RouteMeters* Meters::find(std::string_view model, Endpoint endpoint) {
  const auto found =
      std::ranges::find_if(routes_, [&](const auto& route) { return route.is_for(model, endpoint); });
  return found == routes_.end() ? nullptr : &*found;
}

RouteMeters& Meters::route(std::string_view model, Endpoint endpoint, const Roster& roster) {
  if (RouteMeters* found = find(model, endpoint)) return *found;
  if (std::ranges::none_of(roster, [model](const auto& worker) { return worker->lists(model); }))
    model = "unknown";
  RouteMeters* found = find(model, endpoint);
  return found != nullptr ? *found : routes_.emplace_back(metrics_, config_, std::string(model), endpoint);
}

void Meters::count_refusal(int status, std::string_view code) {
  metrics_.counter("http_requests_total", labels({{"method", "other"}, {"path", "other"}})).add();
  responses(metrics_, status, code).add();
}

void Meters::count_other(std::string_view method, std::string_view path, const net::HttpResponse& reply,
                         Duration took) {
  constexpr std::array<std::string_view, 5> methods{"GET", "HEAD", "POST", "PUT", "DELETE"};
  if (std::ranges::find(methods, method) == methods.end()) method = "other";
  const std::string series = labels({{"method", method}, {"path", path}});
  metrics_.counter("http_requests_total", series).add();
  metrics_.histogram("http_request_duration_seconds", series).observe(took);
  responses(metrics_, reply.status, net::find_header(reply.headers, "X-Mesh-Error-Code").value_or("")).add();
}

}  // namespace wattmark::mesh
