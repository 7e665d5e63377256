#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine.hpp"

namespace wattmark::simulation {

// An engine is built around its limit, so that the true answer is known.
struct Scenario {
  std::string name;
  bool open = false;
  double usual_limit = 0;  // Each variant's lies within a factor of 1.4 of it.
  std::string figure;
  // If empty, the engine's own figure at the limit; for a concurrency, halfway to that at the next.
  std::optional<double> threshold;
  Engine (*engine)(double limit) = nullptr;
};

inline std::vector<Scenario> scenarios() {
  const auto slots = [](double limit) { return Engine{.slots = limit}; };
  const auto bend = [](double limit) { return Engine{.slots = std::round(0.8 * limit)}; };
  // At the limit, half of a step's time comes from the load.
  const auto slope = [](double limit) { return Engine{.step_s = 0.01, .step_s_per_request = 0.01 / limit}; };
  // Of an engine with these slots that is this busy at the limit.
  static constexpr auto paced = [](double limit, double slots, double busy) {
    const double latency_s = busy * slots / limit;
    return Engine{.slots = slots, .first_token_s = latency_s / 40, .step_s = latency_s * 39 / 40 / 198.5};
  };
  return {
      {"cliff", false, 6, "ttft_ms.p99", 250, slots},
      {"cliff", false, 50, "ttft_ms.p99", 140, slots},
      {"cliff", false, 40, "error_share", 0.01,
       [](double limit) { return Engine{.slots = limit - 8, .queue = 8}; }},
      {"knee", false, 100, "e2e_ms.p90", {}, bend},
      {"knee", false, 2000, "e2e_ms.mean", {}, bend},
      {"opening burst",
       false,
       64,
       "ttft_ms.p99",
       {},
       [](double limit) { return Engine{.prefill_s = 2 / limit}; }},
      {"gentle slope", false, 10, "tpot_ms.p50", {}, slope},
      {"gentle slope", false, 300, "tpot_ms.p99", {}, slope},
      {"gentle slope",
       false,
       40,
       "power.avg_total_gpu_power_w",
       {},
       [](double limit) { return Engine{.idle_w = 2800, .w_per_request = 2800 / limit}; }},
      {"knee", true, 0.3, "ttft_ms.p90", {}, [](double limit) { return paced(limit, 4, 0.7); }},
      {"knee", true, 8, "ttft_ms.p99", {}, [](double limit) { return paced(limit, 32, 0.8); }},
      {"knee", true, 1500, "ttft_ms.p99", {}, [](double limit) { return paced(limit, 128, 0.9); }},
      {"gentle slope",
       true,
       20,
       "tpot_ms.mean",
       {},
       [](double limit) { return Engine{.step_s = 0.005, .step_s_per_request = 0.4 / 200 / limit}; }},
      // No run is long enough to break this limit. Only the queue shows the capacity.
      {"cliff", true, 12, "ttft_ms.p99", 3.6e6, [](double limit) { return paced(limit, 32, 1); }},
  };
}

}  // namespace wattmark::simulation
