#include "mesh/survey.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.hpp"
#include "mesh/discovery.hpp"

namespace wattmark::mesh {
namespace {

bool answered_well(const Link& link) {
  return link.is_done() && link.status() / 100 == 2;
}

std::string complaint_of(const Link& link) {
  return link.fault() ? link.fault()->message : fmt::format("HTTP {}", link.status());
}

}  // namespace

std::vector<const Worker*> Survey::servers() {
  std::vector<const Worker*> first_ranks;
  for (const auto& worker : lane_.placer.roster()) {
    if (worker->is_first_rank()) first_ranks.push_back(worker.get());
  }
  return first_ranks;
}

void Survey::ask(Candidates servers, std::string_view method, std::string_view path, const Forwarded& client,
                 Conclude conclude) {
  conclude_ = conclude;
  for (const Worker* server : servers) {
    Link& link = *links_.emplace_back(lane_.links.take(*server));
    server->append_head(link.request(), method, path, client.authorization);
    link.request().append(client.header_lines).append(method == "GET" ? "\r\n" : "Content-Length: 0\r\n\r\n");
    link.start(Lease::uncounted(*server), *this, from_seconds(server->spec.health.timeout_s),
               net::Loop::now());
  }
  on_progress();
}

void Survey::on_progress() {
  if (std::ranges::any_of(links_, [](const auto& link) { return link->is_running(); })) return;
  const net::HttpResponse reply = (this->*conclude_)();
  links_.clear();
  done_(reply);
}

void Survey::get_loads(const Forwarded& client) {
  ask(servers(), "GET", "/get_load", client, &Survey::loads_reply);
}

net::HttpResponse Survey::loads_reply() const {
  json::array loads;
  for (const auto& worker : lane_.placer.roster()) {
    const auto link =
        std::ranges::find(links_, worker->route, [](const auto& each) { return each->worker().route; });
    const bool known = link != links_.end() && answered_well(**link);
    const auto tokens = known ? tokens_in_load((*link)->body(), worker->rank) : std::nullopt;
    loads.push_back(json::object{{"worker", worker->name},
                                 {"worker_type", name_of(worker->spec.role)},
                                 {"load", tokens.value_or(WorkerState::unpolled)},
                                 {"requests_active", worker->state->load.load()}});
  }
  return json_reply(json::object{{"workers", std::move(loads)}});
}

void Survey::flush_caches(const Forwarded& client) {
  ask(servers(), "POST", "/flush_cache", client, &Survey::flush_reply);
}

net::HttpResponse Survey::flush_reply() const {
  json::array flushed, failed;
  for (const auto& link : links_) {
    const std::string url = link->worker().spec.url.text();
    if (!answered_well(*link)) {
      failed.push_back(json::object{{"worker", url}, {"error", complaint_of(*link)}});
      continue;
    }
    flushed.emplace_back(url);
    for (const auto& worker : lane_.placer.roster()) {
      if (worker->route == link->worker().route)
        lane_.commons.policy(worker->spec.role).forget_prompts(*worker);
    }
  }
  const json::object outcome{
      {"status", failed.empty() ? "success" : "partial_success"},
      {"message", fmt::format("Flushed the cache of {} of {} workers.", flushed.size(), links_.size())},
      {"workers_flushed", flushed.size()},
      {"total_http_workers", links_.size()},
      {"total_workers", links_.size()},
      {"successful", flushed},
      {"failed", failed}};
  return json_reply(outcome, failed.empty() ? 200 : 206);
}

void Survey::get_engine_metrics(const Forwarded& client) {
  ask(servers(), "GET", "/metrics", client, &Survey::engine_metrics_reply);
}

net::HttpResponse Survey::engine_metrics_reply() const {
  std::vector<WorkerPage> pages;
  for (const auto& link : links_) {
    if (answered_well(*link)) pages.push_back({link->worker().spec.url.text(), link->body()});
  }
  if (pages.empty()) return error_reply({503, "no_engine_metrics", "No worker answered /metrics."});
  return metrics_reply(merge_pages(pages));
}

void Survey::get_model_info(const Forwarded& client) {
  for (const Worker* server : servers()) {
    if (server->spec.role != Role::decode && server->state->healthy) {
      return ask({&server, 1}, "GET", "/get_model_info", client, &Survey::model_info_reply);
    }
  }
  done_(error_reply({503, lane_.config.disaggregated ? "no_prefill_workers" : "no_workers",
                     "There is no healthy worker to ask. See /workers."}));
}

net::HttpResponse Survey::model_info_reply() const {
  const Link& link = *links_.front();
  if (link.fault()) return error_reply({502, "proxy_request_failed", complaint_of(link)});
  return {link.status(), link.headers(), link.body()};
}

}  // namespace wattmark::mesh
