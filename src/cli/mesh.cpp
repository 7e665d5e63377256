#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "mesh/router.hpp"
#include "mesh/worker.hpp"

namespace wattmark::cli {
namespace {

struct MeshFlags {
  mesh::Config config{.threads = mesh::default_threads()};
  std::string api_key;
  std::optional<double> unused;
};

constexpr Range mesh_seconds{0, 1e9}, mesh_period{0.01, 1e9}, mesh_count{1, 1e9};

template <class Value, std::size_t count>
std::vector<std::pair<std::string, Value>> mesh_choices(const std::array<std::string_view, count>& names) {
  std::vector<std::pair<std::string, Value>> choices;
  choices.reserve(count);
  for (std::size_t at = 0; at < count; ++at) choices.emplace_back(names[at], static_cast<Value>(at));
  return choices;
}

void add_mesh_listening(Command& command, mesh::Config& config) {
  command.section("Listening");
  command.text("--host", config.host, "HOST", "Address to listen on");
  command.number("--port", config.port, {}, "Port; 0 takes a free one");
  command.text("--prometheus-host", config.prometheus_host, "HOST", "Address for the metrics");
  command.number("--prometheus-port", config.prometheus_port, {},
                 "Their port; 0 takes a free one (default 29000, or a free one if that is taken)");
  command.option(
      "--prometheus-duration-buckets", "SECONDS...", "Upper edges of the histograms",
      [&edges = config.duration_buckets_s, given = false](const std::string& word) mutable {
        const auto edge = parse_double(word);
        if (!std::exchange(given, true)) edges.clear();
        if (!edge || (!edges.empty() && *edge <= edges.back())) {
          throw InputError("--prometheus-duration-buckets cannot be '" + printable(word, 40) + "'",
                           "give rising numbers");
        }
        edges.push_back(*edge);
      },
      true);
  command.number("--threads", config.threads, {1, 256}, "Event loops; half the cores, at most 8");
  command.choice("--log-level", config.log_level, mesh_choices<mesh::LogLevel>(mesh::log_level_names),
                 "The least that goes to stderr");
}

void take_prefill_word(std::vector<mesh::WorkerSpec>& workers, const std::string& word, bool& after_url) {
  const auto port = parse_integer(word);
  if (!port && lowered(word) != "none") {
    workers.push_back({.url = mesh::parse_worker_url(word), .role = mesh::Role::prefill});
    after_url = true;
    return;
  }
  if (!std::exchange(after_url, false) || (port && (*port < 1 || *port > 65535))) {
    throw InputError("--prefill cannot take '" + printable(word, 40) + "' here",
                     "write --prefill URL, then at most a bootstrap port from 1 to 65535 or 'none'");
  }
  if (port) workers.back().bootstrap_port = static_cast<std::uint16_t>(*port);
}

void add_mesh_workers(Command& command, MeshFlags& flags) {
  mesh::Config& config = flags.config;
  const auto take_url = [&config](mesh::Role role) {
    return [&config, role](const std::string& word) {
      config.workers.push_back({.url = mesh::parse_worker_url(word), .role = role});
    };
  };
  command.section("Workers");
  command.option("--worker-urls", "URL...", "Workers that do both prefill and decode",
                 take_url(mesh::Role::regular), true);
  command.flag("--pd-disaggregation", config.disaggregated,
               "Give each request a prefill and a decode worker");
  command.option(
      "--prefill", "URL [PORT|none]", "A prefill worker and its bootstrap port; repeat for more",
      [&config, after_url = false](const std::string& word) mutable {
        take_prefill_word(config.workers, word, after_url);
      },
      true);
  command.option("--decode", "URL", "A decode worker; repeat for more", take_url(mesh::Role::decode), true);
  command.choice("--backend,--runtime", config.backend, mesh_choices<mesh::Backend>(mesh::backend_names),
                 "The hand-off protocol");
  command.flag("--dp-aware", config.dp_aware, "Treat each data-parallel rank as a worker");
  command.choice("--atom-pd-rank-mapping-policy", config.match_ranks, {{"none", false}, {"idx2idx", true}},
                 "idx2idx prefills on the decode worker's rank");
  command.text("--api-key", flags.api_key, "KEY", "Sent to these workers instead of the client's");
  command.option(
      "--request-id-headers", "NAME...", "More request headers to forward",
      [&config](const std::string& name) {
        const std::string lower = lowered(name);
        if (lower.starts_with("content-") || lower == "transfer-encoding" || lower == "host" ||
            lower == "connection") {
          throw InputError("--request-id-headers cannot name " + printable(name, 40),
                           "the router sets it itself");
        }
        config.more_forwarded_headers.push_back(name);
      },
      true);
  command.number("--worker-startup-timeout-secs", config.startup_timeout_s, mesh_seconds,
                 "How long a worker may take to come up");
  command.number("--worker-startup-check-interval", config.startup_check_interval_s, mesh_period,
                 "The longest pause between checks until then, in seconds");
}

void add_mesh_policies(Command& command, MeshFlags& flags) {
  mesh::Config& config = flags.config;
  mesh::PolicyRules& rules = config.policy_rules;
  const auto policies = mesh_choices<mesh::PolicyKind>(mesh::policy_names);
  const std::vector<std::pair<std::string, std::optional<mesh::PolicyKind>>> overrides(policies.begin(),
                                                                                       policies.end());
  command.section("Policy");
  command.choice("--policy", config.policy, policies, "How a worker is chosen");
  command.choice("--prefill-policy", config.prefill_policy, overrides, "Overrides it for prefill");
  command.choice("--decode-policy", config.decode_policy, overrides, "Overrides it for decode");
  command.number("--cache-threshold", rules.cache_threshold, {0, 1},
                 "cache_aware: the share of a prompt that must match");
  command.number("--balance-abs-threshold", rules.balance_abs_threshold, {},
                 "cache_aware: balance when loads differ by more");
  command.number("--balance-rel-threshold", rules.balance_rel_threshold, {1}, "and by more than this factor");
  command.number("--max-tree-size", rules.max_tree_characters, {1},
                 "cache_aware: characters remembered per worker");
  command.number("--eviction-interval", flags.unused, {}, "No effect: the tree never outgrows its size");
  command.number("--prefix-token-count", rules.prefix_tokens, {1, 1e6},
                 "prefix_hash: tokens hashed, at 4 characters each");
  command.number("--prefix-hash-load-factor", rules.prefix_load_factor, {1},
                 "prefix_hash: the most load, over the mean");
  command.number("--load-poll-interval-secs", config.load_poll_interval_s, mesh_period,
                 "power_of_two: how often to ask /get_load");
}

void add_mesh_limits(Command& command, mesh::Config& config) {
  command.section("Limits");
  command.number("--request-timeout-secs", config.request_timeout_s, mesh_period,
                 "The longest that a worker may take over a reply");
  command.number("--stall-timeout-secs", config.stall_timeout_s, mesh_period,
                 "The longest that it may be silent (default no limit)");
  command.number("--shutdown-grace-period-secs", config.shutdown_grace_s, mesh_seconds,
                 "How long open requests may take after a signal");
  command.number("--max-payload-size", config.max_payload_bytes, {1}, "The largest request body, in bytes");
  command.number("--max-concurrent-requests", config.admission.max_concurrent, {-1},
                 "Tokens in the admission bucket; -1 is off");
  command.number("--rate-limit-tokens-per-second", config.admission.refill_per_s, {},
                 "Its refill; 0 makes it a strict cap (default its size)");
  command.number("--queue-size", config.admission.queue_size, {}, "Requests that may wait for a token");
  command.number("--queue-timeout-secs", config.admission.queue_timeout_s, mesh_seconds,
                 "How long they may wait");
}

void add_mesh_reliability(Command& command, MeshFlags& flags) {
  mesh::RetryRules& retry = flags.config.retry;
  command.section("Retries");
  command.number("--retry-max-retries", retry.max_attempts, {0, 10'000}, "Attempts in all");
  command.number("--retry-initial-backoff-ms", retry.initial_backoff_ms, mesh_seconds, "The first wait");
  command.number("--retry-max-backoff-ms", retry.max_backoff_ms, mesh_seconds, "The longest wait");
  command.number("--retry-backoff-multiplier", retry.multiplier, {1, 1000}, "Growth of the wait");
  command.number("--retry-jitter-factor", retry.jitter, {0, 1}, "Its random spread, either way");
  command.flag("--disable-retries", retry.disabled, "Make one attempt");

  mesh::BreakerRules& breaker = flags.config.breaker;
  command.section("Circuit breaker");
  command.number("--cb-failure-threshold", breaker.failure_threshold, mesh_count,
                 "Failures in a row that open it");
  command.number("--cb-success-threshold", breaker.success_threshold, mesh_count,
                 "Successes that close it again");
  command.number("--cb-timeout-duration-secs", breaker.timeout_s, mesh_seconds, "How long it stays open");
  command.number("--cb-window-duration-secs", flags.unused, {}, "No effect");
  command.flag("--disable-circuit-breaker", breaker.disabled, "Never open it");

  mesh::HealthRules& health = flags.config.health;
  command.section("Health checks");
  command.number("--health-failure-threshold", health.failure_threshold, mesh_count,
                 "Failed checks in a row that take a worker out");
  command.number("--health-success-threshold", health.success_threshold, mesh_count,
                 "Good ones that bring it back");
  command.number("--health-check-timeout-secs", health.timeout_s, mesh_period, "How long a check may take");
  command.number("--health-check-interval-secs", health.interval_s, mesh_period, "The pause between checks");
  command.text("--health-check-endpoint", health.endpoint, "PATH", "What is asked");
  command.flag("--disable-health-check", health.disabled, "Take every worker for healthy");
}

mesh::Config resolve_mesh_flags(const MeshFlags& flags) {
  mesh::Config config = flags.config;
  const std::string& endpoint = config.health.endpoint;
  if (!endpoint.starts_with('/') || std::ranges::any_of(endpoint, [](unsigned char c) { return c <= ' '; })) {
    throw InputError("--health-check-endpoint is not a path", "write it like /health");
  }
  net::check_header({"--api-key", flags.api_key});
  for (mesh::WorkerSpec& worker : config.workers) {
    if (config.disaggregated && worker.role == mesh::Role::regular) {
      throw InputError("--worker-urls does not go with --pd-disaggregation", "use --prefill and --decode");
    }
    if (!config.disaggregated && worker.role != mesh::Role::regular) {
      throw InputError("--prefill and --decode need --pd-disaggregation", "add it, or use --worker-urls");
    }
    worker.api_key = flags.api_key;
    worker.health = config.health;
  }
  return config;
}

}  // namespace

void add_mesh(Command& root) {
  Command command = root.subcommand("mesh", "Route requests to replicas, or to prefill and decode workers");
  auto& flags = command.options<MeshFlags>();
  add_mesh_listening(command, flags.config);
  add_mesh_workers(command, flags);
  add_mesh_policies(command, flags);
  add_mesh_limits(command, flags.config);
  add_mesh_reliability(command, flags);
  command.action([&flags] {
    const auto announce = [&config = flags.config](mesh::Ports ports) {
      fmt::print("Router at {}\nMetrics at {}/metrics\n",
                 net::Url{.host = config.host, .port = ports.api}.text(),
                 net::Url{.host = config.prometheus_host, .port = ports.prometheus}.text());
      std::fflush(stdout);
    };
    mesh::serve(resolve_mesh_flags(flags), announce, stop_on_signals());
    return exit_done;
  });
}

}  // namespace wattmark::cli
