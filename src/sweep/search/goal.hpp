#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "load/plan.hpp"
#include "matrix/search_ask.hpp"
#include "report/slo.hpp"

namespace wattmark::sweep::search {

// What is searched for, with all that the search must know of the load plan.
struct Goal : matrix::SearchAsk {
  std::vector<report::Slo> limits;
  load::GoodputLimits goodput;
  double max_failure_share = 0.01;  // Raised to what a limit on errors allows.
  double ramp_s = 0;
  bool even_arrivals = false;
  bool fixed_length = false;  // The user has said how long a probe runs.

  double first_load() const;
  double top_load() const;
  bool limits_power() const;
  // The least share of requests that can break a limit, such as 0.01 for a p99.
  double rarest_share() const;
  // "concurrency 8", "2.5 requests/s"
  std::string label_of(double load) const;
};

// Throws InputError for a limit that is malformed, or whose figure this plan cannot give.
Goal make_goal(const matrix::SearchAsk& ask, const load::Plan& plan, bool has_power, bool has_gpus);

// Of a latency's percentile: 99 for "ttft_ms.p99".
std::optional<double> percent_of(const report::Slo& limit);
// Of a limit on the share that fails or is not good: how large that may be.
std::optional<double> allowed_share(const report::Slo& limit);

}  // namespace wattmark::sweep::search
