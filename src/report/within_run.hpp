#pragma once

#include <map>
#include <string>

#include "base/intervals.hpp"
#include "store/store.hpp"

// How well one run pins down its own figures. It cannot show how they differ from run to run.
namespace wattmark::report {

constexpr const char* steady_rate_key = "steady_state.output_tokens_per_s";

// 95% intervals, by the figure's path in point_json(): the steady rate, and the mean, p50, p90 and p99 of
// TTFT, TPOT and E2E. Empty if the point's requests are not stored, or too few.
using WithinRun = std::map<std::string, Interval>;

WithinRun within_run(const store::Store& store, const store::StoredPoint& point);

// Null, or confidence, low{} and high{}, which hold each figure where point_json() does. An open end is null.
json::value within_run_json(const WithinRun& intervals);
WithinRun within_run_from_json(const json::value& source);

// Lines to follow point_text(), if there is anything to say.
std::string within_run_text(const WithinRun& intervals);

}  // namespace wattmark::report
