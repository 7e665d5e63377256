#pragma once

#include <cstdint>
#include <optional>

#include "planning/choices.hpp"
#include "records/point.hpp"

namespace wattmark::planning {

// What planning reads from a point, or from between two. Rates are tokens/s, per GPU over all roles if the
// GPU count is known and else of the whole deployment.
struct Figures {
  std::optional<double> interactivity;
  std::optional<double> total, input, output;
  std::optional<double> input_share;                     // Of all tokens.
  std::optional<double> hit_rate, theoretical_hit_rate;  // Of the input tokens, from any tier of the cache.
  std::optional<double> concurrency;

  std::optional<double> rate(Tokens tokens) const;
};

// `tail` is for agentic work; other work goes by the median.
Figures figures_of(const records::Point& point, Tail tail);
std::optional<double> latency_s(const records::Point& point, const std::optional<Distribution>& ms,
                                Tail tail);

// By the usage counts of the completed requests: one that the run cut off has input but no count.
std::optional<double> cached_share(const records::Summary& summary);
// Those that it was stored with or, failing them, what its server's usage counts or counters say.
records::CacheHitRates hit_rates_of(const records::Point& point);
// The cached share of the input over all tiers. The external rate already includes the CPU's.
std::optional<double> hit_rate_of(const records::Point& point);

}  // namespace wattmark::planning
