#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "load/plan.hpp"
#include "matrix/host.hpp"
#include "matrix/secrets.hpp"
#include "records/point.hpp"

namespace wattmark::matrix {

// Left in a role's arguments and environment for the launcher to fill.
constexpr std::string_view port_placeholder = "${PORT}";
constexpr std::string_view address_placeholder = "${ROLE_IP}";

struct Invocation {
  std::vector<std::string> argv;
  Variables env;  // On top of wattmark's own.
};

// A server to start.
struct Role {
  std::string name;
  Invocation invocation;
  Invocation shown;                   // The same with its secrets hidden: the one to print and store.
  std::optional<std::uint16_t> port;  // Empty takes a free one.
  double stop_timeout_s = 20;         // From TERM to KILL.
};

// What sets one point of a case apart from the others.
struct Level {
  std::optional<workload::Lengths> input;
  std::optional<std::uint32_t> concurrency;
  std::optional<double> requests_per_s;
  load::Extent warm_up, extent;
};

// One deployment, started once, and the points to measure on it.
struct Case {
  std::string name, model, suite, topology;
  Location where;

  records::Deployment deployment;
  std::vector<Role> roles;                      // None if the server is already running, at the plan's URL.
  std::optional<double> wait_server_timeout_s;  // Empty asks a running server only once.
  std::string log_root = "wattmark-logs";

  load::Plan plan;  // What the points share.
  std::vector<Level> levels;
  std::optional<std::uint64_t> seed;  // Empty takes a fresh one for each point.

  std::shared_ptr<const Secrets> secrets;
};

load::Plan plan_for(const Case& resolved, const Level& level);

// "isl 128, concurrency 4"
std::string label_of(const Level& level);

// Secrets are hidden in both.
json::object to_json(const Case& resolved);
std::string listing(std::span<const Case> cases, bool as_json);

}  // namespace wattmark::matrix
