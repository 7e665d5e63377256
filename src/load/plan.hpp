#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "net/http.hpp"
#include "workload/spec.hpp"

namespace wattmark::load {

constexpr std::uint32_t max_concurrency = 1'000'000;
constexpr std::uint32_t max_threads = 256;
// Under a cap on total tokens, the cap of a request that would have none.
constexpr std::uint32_t fallback_output_tokens = 1024;

// The server and the form of each request.
struct Target {
  std::string url;    // With or without "/v1" or the endpoint's path.
  std::string path;   // Replaces the endpoint's usual path.
  std::string model;  // Empty asks the server for its first.
  std::string api_key;
  net::Headers headers;
  std::string ca_file;
  bool stream = true;
  bool ignore_eos = true;
  std::string max_tokens_field = "max_tokens";
  json::object extra_body;  // Added to each body, replacing fields of the same name.
  std::vector<std::string> omitted_fields;
  double request_timeout_s = 600;
};

enum class Arrivals { poisson, constant, gamma };

// When conversations start. With neither a rate nor a schedule the loop is closed.
struct Pacing {
  std::optional<std::uint32_t> concurrency;  // Live conversations; a cap in an open loop.
  std::optional<double> requests_per_s;
  Arrivals arrivals = Arrivals::poisson;
  double gamma_shape = 1;
  bool fixed_schedule = false;
  double speedup = 1;
  double ramp_s = 0;                           // The concurrency or rate rises evenly over this time.
  std::optional<std::uint32_t> max_in_flight;  // Requests, sub-agents' included. The rest wait their turn.
};

// Whichever comes first ends a phase. A file with none is played once.
struct Extent {
  std::optional<std::uint64_t> requests, conversations;
  std::optional<double> duration_s;

  bool any() const { return requests || conversations || duration_s; }
};

// A request is good if it meets every limit that is set, inclusive.
struct GoodputLimits {
  std::optional<double> ttft_ms, tpot_ms, e2e_ms;
  std::optional<double> min_tokens_per_s_per_user;

  bool any() const { return ttft_ms || tpot_ms || e2e_ms || min_tokens_per_s_per_user; }
  bool needs_stream() const { return ttft_ms || tpot_ms || min_tokens_per_s_per_user; }
};

// Everything that decides a load run. The same plan sends the same bytes.
struct Plan {
  Target target;
  workload::Spec workload;
  std::string tokenizer;              // File, folder or hub name; empty for none.
  std::optional<bool> calibrate;      // From the server's usage counts. By default, only without a tokenizer.
  bool count_with_tokenizer = false;  // Prefer the tokenizer's counts to the server's.
  std::uint64_t seed = 0;

  Pacing pacing;
  Extent warm_up, extent;
  double grace_s = 30;                            // After a duration, how long replies may still take.
  std::optional<double> warm_up_grace_s;          // The same for warm-up; by default it waits for all.
  std::optional<std::uint64_t> max_total_tokens;  // Input and output, probes and warm-up included.

  GoodputLimits goodput;
  double max_failure_share = 0.01;
  // Prometheus endpoints to read during the run.
  std::vector<std::string> metrics_urls;
  // Servers that we started with the target's key. Their pages get that key, as the target's own does.
  std::vector<std::string> own_worker_urls;
  bool discover_metrics = false;  // Also try /metrics beside the target, and go on quietly without it.
  double metrics_interval_s = 0.333;
  std::uint32_t threads = 1;
};

// Throws InputError for a plan that contradicts itself or passes a limit.
void check(const Plan& plan);

// Whether an extra body field caps every reply, whatever the workload asks.
bool sets_own_cap(const Target& target);

// Visits each value, at any depth, whose field's name suggests a key.
void for_each_secret(json::value& body, const std::function<void(json::value&)>& visit);

// Without the key, header values or the URL's secrets.
json::object to_json(const Plan& plan);

}  // namespace wattmark::load
