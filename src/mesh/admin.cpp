#include "mesh/admin.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/json.hpp"
#include "base/text.hpp"
#include "mesh/replies.hpp"

namespace wattmark::mesh {
namespace {

std::ptrdiff_t count_healthy(const Roster& roster) {
  return std::ranges::count_if(roster, [](const auto& worker) { return worker->state->healthy.load(); });
}

json::object count_roles(const Roster& roster) {
  json::object counts;
  for (const Role role : {Role::prefill, Role::decode, Role::regular}) {
    counts[fmt::format("{}_count", name_of(role))] =
        std::ranges::count(roster, role, [](const auto& worker) { return worker->spec.role; });
  }
  return counts;
}

// A server as a whole, or one of its ranks. Never its key.
json::object describe(const Membership& server, const Roster& ranks, const std::string& url) {
  constexpr std::array<std::string_view, 4> stages{"joining", "joining", "serving", "failed"};
  json::object entry = server.notes;
  int load = 0;
  for (const auto& worker : ranks) load += worker->state->load;
  const bool named = !ranks.empty() && !ranks.front()->facts.models.empty();
  entry.insert({{"id", server.id},
                {"url", url},
                {"model_id", named ? ranks.front()->facts.models.front() : "unknown"},
                {"worker_type", name_of(server.spec.role)},
                {"bootstrap_port", or_null(server.spec.bootstrap_port)},
                {"connection_mode", "http"},
                {"state", stages[index_of(server.stage)]},
                {"is_healthy", count_healthy(ranks) > 0},
                {"load", load}});
  if (ranks.size() == 1) {
    entry["circuit_breaker"] =
        Breaker::state_names[index_of(ranks[0]->state->breaker.state(steady_clock().now()))];
  }
  if (!server.problem.empty()) entry["problem"] = printable(server.problem);
  return entry;
}

std::optional<Membership> find_server(const Commons& commons, std::string_view id) {
  for (Membership& server : commons.fleet.memberships()) {
    if (server.id == id) return std::move(server);
  }
  return std::nullopt;
}

net::HttpResponse no_such_worker() {
  return error_reply({404, "worker_not_found", "No worker has this id. GET /workers lists them."});
}

net::HttpResponse accepted(const std::string& id, json::object more = {}) {
  more.insert({{"status", "accepted"}, {"worker_id", id}});
  return json_reply(more, 202);
}

InputError bad_field(std::string_view key, const std::string& remedy) {
  return {fmt::format("'{}' cannot have this value", printable(key, 40)), remedy};
}

std::string text_field(const json::key_value_pair& field) {
  if (!field.value().is_string()) throw bad_field(field.key(), "give a string");
  return std::string(field.value().get_string());
}

double number_field(const json::key_value_pair& field, double least, double most, bool whole) {
  const double number = field.value().is_number() ? field.value().to_number<double>() : least - 1;
  if (number >= least && number <= most && (!whole || number == std::floor(number))) return number;
  throw bad_field(field.key(),
                  fmt::format("give a {}number from {} to {}", whole ? "whole " : "", least, most));
}

// False if it is no field that can change while the worker serves.
bool take_setting(const json::key_value_pair& field, Membership& server) {
  const std::string_view key = field.key();
  HealthRules& health = server.spec.health;
  if (key == "priority" || key == "cost" || key == "labels") {
    server.notes[key] = field.value();
  } else if (key == "api_key") {
    server.spec.api_key = text_field(field);
    net::check_header({"api_key", server.spec.api_key});
  } else if (key == "model_id") {
    server.spec.model = text_field(field);
  } else if (key == "health_check_timeout_secs" || key == "health_check_interval_secs") {
    (key.ends_with("timeout_secs") ? health.timeout_s : health.interval_s) =
        number_field(field, 0.01, 1e6, false);
  } else if (key == "health_failure_threshold" || key == "health_success_threshold") {
    (key.ends_with("failure_threshold") ? health.failure_threshold : health.success_threshold) =
        static_cast<int>(number_field(field, 1, 1e6, true));
  } else if (key == "disable_health_check") {
    if (!field.value().is_bool()) throw bad_field(key, "give true or false");
    health.disabled = field.value().get_bool();
  } else {
    return false;
  }
  return true;
}

bool take_identity(const json::key_value_pair& field, WorkerSpec& spec) {
  if (field.key() == "url") {
    spec.url = parse_worker_url(text_field(field));
  } else if (field.key() == "worker_type") {
    const auto* name = std::ranges::find(role_names, text_field(field));
    if (name == role_names.end()) throw bad_field(field.key(), "give regular, prefill or decode");
    spec.role = static_cast<Role>(name - role_names.begin());
  } else if (field.key() == "bootstrap_port") {
    spec.bootstrap_port = static_cast<std::uint16_t>(number_field(field, 1, 65535, true));
  } else {
    return false;
  }
  return true;
}

void take_fields(std::string_view body, Membership& server, bool is_new) {
  constexpr std::size_t longest_body = std::size_t{64} << 10;
  const auto fields = body.size() <= longest_body ? try_parse_json(body) : std::nullopt;
  if (!fields || !fields->is_object())
    throw InputError("the body is not a JSON object of at most 64 KiB", "");
  for (const auto& field : fields->get_object()) {
    if (field.value().is_null() || take_setting(field, server) ||
        (is_new && take_identity(field, server.spec)))
      continue;
    throw InputError(fmt::format("'{}' cannot be set", printable(field.key(), 40)), "leave it out");
  }
}

net::HttpResponse bad_worker(const InputError& error) {
  return error_reply(
      {400, "invalid_worker", error.problem() + (error.remedy().empty() ? "" : ": ") + error.remedy()});
}

}  // namespace

net::HttpResponse readiness(const Commons& commons) {
  const auto roster = commons.fleet.roster();
  const bool ready = commons.can_serve(*roster) && !commons.draining;
  const json::object state{{"status", ready ? "ready" : "not ready"},
                           {"healthy_workers", count_healthy(*roster)},
                           {"total_workers", roster->size()}};
  return json_reply(state, ready ? 200 : 503);
}

net::HttpResponse generation_health(const Commons& commons) {
  if (count_healthy(*commons.fleet.roster()) > 0) return text_reply("OK");
  return error_reply({503, "no_available_workers", "No worker is healthy. See /workers."});
}

net::HttpResponse list_models(const Commons& commons) {
  const auto roster = commons.fleet.roster();
  std::set<Role> roles;
  std::set<std::string_view> seen;
  json::array models;
  for (const auto& worker : *roster) {
    roles.insert(worker->spec.role);
    for (const std::string& name : worker->facts.models) {
      if (!seen.insert(name).second) continue;
      models.push_back(
          json::object{{"id", name}, {"object", "model"}, {"created", 0}, {"owned_by", "local"}});
    }
  }
  // Launch scripts wait on this route.
  if (roles.size() < (commons.config.disaggregated ? 2 : 1)) {
    return error_reply({503, "no_workers", "The workers have not joined yet. See /workers."});
  }
  return json_reply(json::object{{"object", "list"}, {"data", std::move(models)}});
}

net::HttpResponse server_info(const Commons& commons) {
  const auto roster = commons.fleet.roster();
  json::object info = count_roles(*roster);
  info.insert({{"router_manager", true},
               {"routers_count", 1},
               {"workers_count", roster->size()},
               {"healthy_workers", count_healthy(*roster)}});
  return json_reply(info);
}

net::HttpResponse list_workers(const Commons& commons) {
  json::array entries;
  for (const Membership& server : commons.fleet.memberships()) {
    if (server.workers.empty()) entries.push_back(describe(server, {}, server.spec.url.text()));
    for (const auto& worker : server.workers) entries.push_back(describe(server, {worker}, worker->name));
  }
  return json_reply(json::object{
      {"workers", entries}, {"total", entries.size()}, {"stats", count_roles(*commons.fleet.roster())}});
}

net::HttpResponse show_worker(const Commons& commons, std::string_view id) {
  const auto server = find_server(commons, id);
  return server ? json_reply(describe(*server, server->workers, server->spec.url.text())) : no_such_worker();
}

net::HttpResponse add_worker(Commons& commons, std::string_view body) try {
  // It does not inherit --api-key: whoever can reach this route could name a server of their own.
  Membership server{.spec = {.health = commons.config.health}};
  take_fields(body, server, true);
  if (server.spec.url.host.empty()) throw InputError("'url' is missing", "give the worker's address");
  if ((server.spec.role == Role::regular) == commons.config.disaggregated) {
    throw bad_field("worker_type", commons.config.disaggregated
                                       ? "this router takes prefill and decode workers"
                                       : "this router takes regular workers");
  }
  const std::string url = server.spec.url.text();
  const auto id = commons.fleet.add(std::move(server));
  if (!id) return error_reply({409, "worker_exists", url + " is a worker already."});
  net::HttpResponse reply = accepted(*id, {{"url", url}, {"location", "/workers/" + *id}});
  reply.headers.push_back({"Location", "/workers/" + *id});
  return reply;
} catch (const InputError& error) {
  return bad_worker(error);
}

net::HttpResponse amend_worker(Commons& commons, std::string_view id, std::string_view body) try {
  auto server = find_server(commons, id);
  if (!server) return no_such_worker();
  take_fields(body, *server, false);
  return commons.fleet.amend(*server) ? accepted(server->id) : no_such_worker();
} catch (const InputError& error) {
  return bad_worker(error);
}

net::HttpResponse remove_worker(Commons& commons, std::string_view id) {
  return commons.fleet.remove(id) ? accepted(std::string(id)) : no_such_worker();
}

}  // namespace wattmark::mesh
