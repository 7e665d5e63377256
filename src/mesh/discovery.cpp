#include "mesh/discovery.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/json_absent.hpp"
#include "base/text.hpp"
#include "net/fetch.hpp"

namespace wattmark::mesh {
namespace {

net::HttpResponse ask(const Asking& asking, std::string_view path) {
  const net::Url& url = asking.route.url();
  return net::fetch(asking.route,
                    {.target = url.path + std::string(path), .headers = key_headers(asking.spec)},
                    from_seconds(asking.spec.health.timeout_s), asking.stop);
}

Failure bad_status(std::string_view path, int status) {
  return Failure(fmt::format("{} answered {}", path, status));
}

// Null if the worker has no such route.
json::value ask_json(const Asking& asking, std::string_view path) {
  const net::HttpResponse reply = ask(asking, path);
  if (reply.status == 503) throw bad_status(path, reply.status);
  const auto value = reply.status == 200 ? try_parse_json(reply.body) : std::nullopt;
  return value ? *value : json::value();
}

json::value ask_server_info(const Asking& asking) {
  json::value info = ask_json(asking, "/server_info");
  return info.is_object() ? info : ask_json(asking, "/get_server_info");
}

std::optional<int> size_member(const json::value& value, std::string_view key) {
  const auto size = number_member(value, key);
  return size && *size >= 1 && *size <= max_dp_size ? std::optional(static_cast<int>(*size)) : std::nullopt;
}

std::vector<std::string> discover_models(const Asking& asking) {
  if (!asking.spec.model.empty()) return {asking.spec.model};
  std::vector<std::string> models;
  const json::value list = ask_json(asking, "/v1/models");
  for (const json::value& model : array_member(list, "data")) {
    if (const auto id = string_member(model, "id"); id && !id->empty()) models.emplace_back(*id);
  }
  if (!models.empty()) return models;
  const json::value info = ask_server_info(asking);
  for (const char* key : {"served_model_name", "model_id", "model", "model_path"}) {
    if (const auto name = string_member(info, key); name && !name->empty()) return {std::string(*name)};
  }
  return {};
}

int discover_dp_size(const Asking& asking) {
  auto size = size_member(ask_server_info(asking), "dp_size");
  if (!size) size = size_member(ask_json(asking, "/kv_transfer_info"), "dp_size");
  if (size) return *size;
  throw InputError("neither /server_info nor /kv_transfer_info gives a dp_size from 1 to 1024",
                   "leave out --dp-aware");
}

int discover_atom_tp_size(const Asking& asking) {
  const json::value info = ask_json(asking, "/kv_transfer_info");
  const auto size = size_member(info, "tp_size");
  if (!size) throw InputError("/kv_transfer_info gives no tp_size", "check that --backend names its engine");
  if (const auto role = string_member(info, "kv_role"); role != "kv_producer") {
    throw InputError(fmt::format("its kv_role is '{}', not 'kv_producer'", printable(role.value_or(""), 40)),
                     "check that --prefill and --decode are not swapped");
  }
  return *size;
}

void discover_vllm_engines(const Asking& asking, Facts& facts) {
  constexpr std::uint16_t usual_port = 8998;
  const net::Route bootstrap(
      net::Url{.host = asking.spec.url.host, .port = asking.spec.bootstrap_port.value_or(usual_port)});
  facts.bootstrap_address = bootstrap.url().text();
  // The key is for the worker's own port.
  const WorkerSpec keyless{.health = asking.spec.health};
  const json::value ranks = ask_json({keyless, bootstrap, asking.stop}, "/query");
  // Ranks register one by one, so a missing one may yet come.
  for (int rank = 0; rank < facts.dp_size.value_or(1); ++rank) {
    const json::value* entry = member(ranks, std::to_string(rank));
    const auto id = entry == nullptr ? std::nullopt : string_member(*entry, "engine_id");
    if (!id)
      throw Failure(fmt::format("{}/query has no engine_id for rank {}", facts.bootstrap_address, rank));
    facts.engine_ids[rank] = *id;
  }
}

}  // namespace

void probe_health(const Asking& asking) {
  const std::string& path = asking.spec.health.endpoint;
  if (const int status = ask(asking, path).status; status / 100 != 2) throw bad_status(path, status);
}

Facts discover(const Asking& asking, const Config& config) {
  Facts facts{.models = discover_models(asking)};
  if (config.dp_aware) facts.dp_size = discover_dp_size(asking);
  if (asking.spec.role != Role::prefill) return facts;
  if (config.backend == Backend::atom) facts.tp_size = discover_atom_tp_size(asking);
  if (config.backend == Backend::vllm) discover_vllm_engines(asking, facts);
  return facts;
}

std::string fetch_load(const Asking& asking) {
  net::HttpResponse reply = ask(asking, "/get_load");
  if (reply.status != 200) throw bad_status("/get_load", reply.status);
  return std::move(reply.body);
}

std::optional<std::int64_t> tokens_in_load(std::string_view reply, std::optional<int> rank) {
  const auto parts = try_parse_json(reply);
  if (!parts || !parts->is_array()) return std::nullopt;
  std::optional<std::int64_t> sum;
  for (const json::value& part : parts->get_array()) {
    const auto tokens = number_member(part, "num_tokens");
    const auto its_rank = number_member(part, "dp_rank");
    if (!tokens || *tokens < 0 || *tokens > 1e12 || (rank && its_rank && *its_rank != *rank)) continue;
    sum = static_cast<std::int64_t>(*tokens) + (sum ? *sum : 0);
  }
  return sum;
}

}  // namespace wattmark::mesh
