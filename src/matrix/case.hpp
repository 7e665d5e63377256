#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "load/plan.hpp"
#include "matrix/accuracy.hpp"
#include "matrix/cluster.hpp"
#include "matrix/power_ask.hpp"
#include "matrix/role.hpp"
#include "matrix/search_ask.hpp"
#include "matrix/secrets.hpp"
#include "records/point.hpp"

namespace wattmark::matrix {

// What sets one point of a case apart from the others.
struct Level {
  std::optional<workload::Lengths> input;
  std::optional<std::uint32_t> concurrency;
  std::optional<double> requests_per_s;
  load::Extent warm_up, extent;
  std::uint32_t repeat = 1;
};

enum class PhaseKind { benchmark, gsm8k, swebench_lite };
const char* name_of(PhaseKind kind);

// One start of a case's servers, with arguments of its own.
struct Phase {
  PhaseKind kind = PhaseKind::benchmark;
  // Workers, then their router if they have one. The last takes the requests. None if the server is already
  // running, at the plan's URL.
  std::vector<Role> roles;
};

// One deployment, and what to measure on it.
struct Case {
  std::string name, model, suite;
  std::string topology, display_topology;  // Labels. The second is never empty.
  Location where;

  records::Deployment deployment;
  std::vector<Phase> phases;  // In the order that they run; at least one.
  Cluster cluster;
  std::vector<std::string> weights;             // The model and its drafts: paths or hub names.
  std::optional<double> wait_server_timeout_s;  // Empty asks a running server only once.
  double wait_router_timeout_s = 300;           // From when its workers are ready.
  std::string log_root = "wattmark-logs";

  load::Plan plan;                    // What the points share.
  std::vector<Level> levels;          // Measured in the benchmark phase, if there is one.
  std::optional<std::uint64_t> seed;  // Empty takes a fresh one for each point.
  std::uint32_t repeats = 1;          // The levels have each point that many times.
  std::optional<SearchAsk> search;    // Then each level is an input length to search at, and has no load.
  std::optional<Accuracy> accuracy;   // If there is a phase for it.
  PowerAsk power;

  json::object recorded;              // Keys that are stored with the results and change nothing.
  std::optional<InputError> refusal;  // Why it can be listed but not run.
  Origin origin;
  json::object invocation;  // How `run` was asked for it, for the command that measures it again.
  std::shared_ptr<const Secrets> secrets;

  const std::vector<Role>& roles() const { return phases.front().roles; }
  std::size_t points() const { return phases.front().kind == PhaseKind::benchmark ? levels.size() : 0; }
  std::optional<std::uint32_t> top_concurrency() const;
};

load::Plan plan_for(const Case& resolved, const Level& level);
// For a plan that is only looked at: a fresh seed is slow to come by.
load::Plan unseeded_plan(const Case& resolved, const Level& level);

// "isl 128, concurrency 4", and for a later one ", repeat 2"
std::string label_of(const Level& level);

// "case 'NAME' PROBLEM", at the case's line.
InputError case_error(const Case& resolved, std::string_view problem, std::string remedy);

}  // namespace wattmark::matrix
