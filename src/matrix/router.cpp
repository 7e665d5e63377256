#include "matrix/router.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "matrix/engines.hpp"
#include "matrix/layout.hpp"

namespace wattmark::matrix {
namespace {

constexpr const char* worker_args = "WORKER_ARGS";
constexpr const char* worker_urls = "WORKER_URLS";

std::string read_policy(const Block& router, std::string_view key) {
  const Words policies{"random", "round_robin", "power_of_two", "cache_aware", "prefix_hash", "dp_sticky"};
  const auto policy = router.get(key);
  return policy ? policies[policy->choice(policies)] : "";
}

struct Routing {
  std::string policy, prefill_policy, decode_policy, rank_mapping, balance_abs_threshold;
  bool dp_aware = false;
};

// From the case's environment, else from wattmark's.
std::string router_variable(const Variables& env, const Host& host, const char* name) {
  const auto found = env.find(name);
  return found != env.end() && !found->second.empty() ? found->second : host.variable(name);
}

Routing read_routing(const Block& router, const Variables& env, std::span<const Pool> pools,
                     const Serving& serving, const Case& resolved) {
  Reading& reading = router.reading();
  const bool split_roles = pools.size() == 2;
  const bool agentic = resolved.plan.workload.format == workload::FileFormat::weka;
  const auto has_dpa = [](const Pool& pool) { return pool.parallelism.dp_attention; };
  const auto mapping = env.find("ATOM_PD_RANK_MAPPING_POLICY");
  const std::string rank_mapping = mapping == env.end() || mapping->second.empty() ? "none" : mapping->second;
  if (rank_mapping != "none" && rank_mapping != "idx2idx") {
    reading.defer(case_error(resolved,
                             fmt::format("has ATOM_PD_RANK_MAPPING_POLICY '{}'", printable(rank_mapping, 60)),
                             "give none or idx2idx"));
  }

  Routing routing{.policy = read_policy(router, "policy")};
  if (routing.policy.empty()) routing.policy = "random";
  const bool cache_aware = routing.policy == "cache_aware";
  if (split_roles && rank_mapping == "idx2idx" && std::ranges::all_of(pools, has_dpa)) {
    routing.rank_mapping = rank_mapping;
    routing.dp_aware = true;
  }
  if (agentic && std::ranges::any_of(pools, has_dpa)) {
    routing.dp_aware = true;
    if (!cache_aware) routing.policy = "dp_sticky";
  } else if (agentic && split_roles && pools.front().workers > 1) {
    routing.prefill_policy = "dp_sticky";  // So that a session's turns find their prefix.
  }
  if (cache_aware && split_roles) {
    routing.prefill_policy = routing.decode_policy = routing.policy;
    if (serving.protocol == "atom") routing.rank_mapping = rank_mapping;
  }

  const Block per_role = router.only_if(split_roles, "the case has no prefill workers");
  if (auto policy = read_policy(per_role, "prefill_policy"); !policy.empty()) routing.prefill_policy = policy;
  if (auto policy = read_policy(per_role, "decode_policy"); !policy.empty()) routing.decode_policy = policy;
  const auto threshold = router.only_if(cache_aware, "it is for policy cache_aware")
                             .number<std::uint32_t>("balance_abs_threshold", {0, 1e9});
  if (cache_aware) {
    routing.balance_abs_threshold = router_variable(env, reading.host(), "ROUTER_BALANCE_ABS_THRESHOLD");
    if (routing.balance_abs_threshold.empty())
      routing.balance_abs_threshold = std::to_string(threshold.value_or(20));
  }
  return routing;
}

Words router_flags(const Routing& routing, const std::string& backend, const std::string& api_key,
                   const Words& extra_args) {
  FlagList list({"--host", reference(placeholder::listen_address), "--port", reference(placeholder::port),
                 reference(worker_args)},
                extra_args);
  list.add_text({"--policy"}, routing.policy);
  list.add_text({"--prefill-policy"}, routing.prefill_policy);
  list.add_text({"--decode-policy"}, routing.decode_policy);
  if (!routing.balance_abs_threshold.empty()) {
    list.add_text({"--cache-threshold"}, "0.8");
    list.add_text({"--balance-abs-threshold"}, routing.balance_abs_threshold);
    list.add_text({"--balance-rel-threshold"}, "2.0");
    list.add_text({"--eviction-interval"}, "300");
  }
  list.add_text({"--atom-pd-rank-mapping-policy"}, routing.rank_mapping);
  if (routing.dp_aware) list.add({"--dp-aware"});
  list.add_text({"--backend"}, backend);
  list.add_text({"--log-level"}, "info");
  list.add({"--disable-circuit-breaker"});
  list.add_text({"--prometheus-port"}, reference(placeholder::prometheus_port));
  list.add_text({"--prometheus-host"}, reference(placeholder::listen_address));
  list.add_text({"--api-key"}, api_key);
  return list.take();
}

// A common variable that only has a value for a worker is not the router's.
Variables router_environment(const Block& settings, const Serving& serving, Variables placeholders) {
  const Variables workers_own =
      left_open({placeholder::worker_index, placeholder::handshake_port, placeholder::bootstrap_port, "TP"});
  placeholders.insert(workers_own.begin(), workers_own.end());
  Variables env = read_environment(settings, "router", serving.runner, placeholders);
  std::erase_if(env, [&](const auto& variable) {
    return std::ranges::any_of(
        workers_own, [&](const auto& own) { return variable.second.find(own.second) != std::string::npos; });
  });
  return env;
}

std::string url_of(const Role& worker) {
  return fmt::format("http://${{{0}.{1}}}:${{{0}.{2}}}", worker.id, placeholder::address, placeholder::port);
}

void append_workers(Words& argv, std::span<const Role> workers, bool with_flags) {
  const bool split_roles = with_flags && splits(workers.front().kind);
  if (with_flags) argv.emplace_back(split_roles ? "--pd-disaggregation" : "--worker-urls");
  for (const Role& worker : workers) {
    if (split_roles) argv.push_back(fmt::format("--{}", name_of(worker.kind)));
    argv.push_back(url_of(worker));
    if (split_roles && worker.kind == RoleKind::prefill && worker.ports.contains(placeholder::bootstrap_port))
      argv.push_back(reference(worker.id + "." + placeholder::bootstrap_port));
  }
}

}  // namespace

std::string read_protocol(const Block& router, Engine engine) {
  const Words protocols{"atom", "vllm", "sglang"};
  if (const auto given = router.get("backend")) return protocols[given->choice(protocols)];
  return is_gpu_engine(engine) ? name_of(engine) : "atom";
}

Router read_router(const Block& settings, const Block& router, std::span<const Pool> pools,
                   const Serving& serving, const std::string& api_key, const Case& resolved) {
  Reading& reading = settings.reading();
  Variables placeholders =
      left_open({placeholder::port, placeholder::prometheus_port, placeholder::address,
                 placeholder::listen_address, placeholder::cache_folder, worker_args, worker_urls});
  placeholders["ROLE"] = name_of(RoleKind::router);
  if (!serving.model_path.empty()) placeholders["MODEL_PATH"] = serving.model_path;
  Router found;
  router.read("port", found.port, {1, 65535});
  router.read("prometheus_port", found.prometheus_port, {1, 65535});
  found.invocation.env = router_environment(settings, serving, placeholders);
  Words& argv = found.invocation.argv;
  argv = read_command(router.get("command"), reading, placeholders);
  Words extra_args = read_words(router.get("extra_args"), placeholders);
  const bool whole = Invocation{argv}.uses(placeholder::port);
  if (whole &&
      std::ranges::count(argv, reference(worker_args)) + std::ranges::count(argv, reference(worker_urls)) ==
          0) {
    reading.defer(
        case_error(resolved, "does not tell its router where the workers are",
                   "add ${WORKER_ARGS} or ${WORKER_URLS} to 'router.command', as a word of its own"));
  }
  // The real router may not be on a machine that only simulates.
  if (serving.simulate && whole) extra_args.clear();
  if (serving.simulate || argv.empty()) {
    argv = {reading.host().wattmark_program, "mesh"};
    found.program_words = argv.size();
  }

  const Routing routing = read_routing(router.only_if(!whole, "the router has a command of its own"),
                                       found.invocation.env, pools, serving, resolved);
  // Replicas of other engines need nothing of a backend's.
  const bool names_backend = pools.size() == 2 || is_gpu_engine(serving.engine) || router.get("backend");
  if (!whole || serving.simulate)
    append(argv, router_flags(routing, names_backend ? serving.protocol : "", api_key, extra_args));
  append(argv, extra_args);
  return found;
}

Role place_router(const Router& router, std::span<const Role> workers, PhaseKind phase) {
  Role role{.kind = RoleKind::router, .id = "router", .invocation = {{}, router.invocation.env}};
  for (const std::string& word : router.invocation.argv) {
    if (word == reference(worker_args) || word == reference(worker_urls)) {
      append_workers(role.invocation.argv, workers, word == reference(worker_args));
    } else {
      role.invocation.argv.push_back(word);
    }
  }
  role.ports[placeholder::port] = port_of(router.port, 8000, port_offset(phase), false);
  if (role.invocation.uses(placeholder::prometheus_port))
    role.ports[placeholder::prometheus_port] =
        port_of(router.prometheus_port, 29100, port_offset(phase), false);
  return role;
}

}  // namespace wattmark::matrix
