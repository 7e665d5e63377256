#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "net/url.hpp"

namespace wattmark::mesh {

enum class Role : std::uint8_t { regular, prefill, decode };
enum class Backend : std::uint8_t { sglang, vllm, atom };
enum class PolicyKind : std::uint8_t {
  random,
  round_robin,
  power_of_two,
  cache_aware,
  prefix_hash,
  dp_sticky
};
enum class LogLevel : std::uint8_t { debug, info, warn, error };

// In the order of their enumerations.
constexpr std::array<std::string_view, 3> role_names{"regular", "prefill", "decode"};
constexpr std::array<std::string_view, 3> backend_names{"sglang", "vllm", "atom"};
constexpr std::array<std::string_view, 6> policy_names{"random",      "round_robin", "power_of_two",
                                                       "cache_aware", "prefix_hash", "dp_sticky"};
constexpr std::array<std::string_view, 4> log_level_names{"debug", "info", "warn", "error"};

template <class Enumeration>
constexpr std::size_t index_of(Enumeration value) {
  return static_cast<std::size_t>(value);
}

constexpr std::string_view name_of(Role role) {
  return role_names[index_of(role)];
}

struct HealthRules {
  bool disabled = false;
  int failure_threshold = 3, success_threshold = 2;
  double timeout_s = 5, interval_s = 60;
  std::string endpoint = "/health";
};

struct BreakerRules {
  bool disabled = false;
  int failure_threshold = 10, success_threshold = 3;
  double timeout_s = 60;
};

struct RetryRules {
  bool disabled = false;
  int max_attempts = 5;
  double initial_backoff_ms = 50, max_backoff_ms = 30'000, multiplier = 1.5, jitter = 0.2;
};

struct AdmissionRules {
  int max_concurrent = -1;  // Not above 0: everything is admitted.
  std::size_t queue_size = 100;
  double queue_timeout_s = 60;
  std::optional<double> refill_per_s;  // Empty: the bucket's size.
};

struct PolicyRules {
  double cache_threshold = 0.3;
  int balance_abs_threshold = 64;
  double balance_rel_threshold = 1.5;
  std::size_t max_tree_characters = std::size_t{64} << 20;
  std::size_t prefix_tokens = 256;
  double prefix_load_factor = 1.25;
};

// What the user says about a worker.
struct WorkerSpec {
  net::Url url;
  Role role = Role::regular;
  std::optional<std::uint16_t> bootstrap_port;
  std::string api_key;
  std::string model;  // Empty: ask the worker.
  HealthRules health;
};

struct Config {
  std::string host = "127.0.0.1", prometheus_host = "127.0.0.1";
  std::uint16_t port = 30000;
  std::optional<std::uint16_t> prometheus_port;  // Empty: the usual one, or any if that is taken.
  std::size_t threads = 1;
  LogLevel log_level = LogLevel::info;
  std::vector<double> duration_buckets_s{0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1,   2.5,
                                         5,     10,    15,   30,    45,   60,  90,   120, 180, 240};

  std::vector<WorkerSpec> workers;
  bool disaggregated = false, dp_aware = false, match_ranks = false;
  Backend backend = Backend::sglang;
  double startup_timeout_s = 1800, startup_check_interval_s = 30, load_poll_interval_s = 1;

  PolicyKind policy = PolicyKind::cache_aware;
  std::optional<PolicyKind> prefill_policy, decode_policy;
  PolicyRules policy_rules;

  double request_timeout_s = 1800, shutdown_grace_s = 180;
  std::optional<double> stall_timeout_s;
  std::size_t max_payload_bytes = std::size_t{512} << 20;
  std::vector<std::string> more_forwarded_headers;
  AdmissionRules admission;
  RetryRules retry;
  BreakerRules breaker;
  HealthRules health;

  PolicyKind policy_for(Role role) const {
    if (role == Role::regular) return policy;
    return (role == Role::prefill ? prefill_policy : decode_policy).value_or(policy);
  }
  bool uses(PolicyKind kind) const {
    return disaggregated ? policy_for(Role::prefill) == kind || policy_for(Role::decode) == kind
                         : policy == kind;
  }
};

}  // namespace wattmark::mesh
