#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "store/stored_point.hpp"

namespace wattmark::sweep::search {

enum class Role {
  scout,  // Short. It shows where to look, and is never the answer.
  trial,  // Long enough for every limit.
  curve,  // A point of the frontier.
};

// One run to make.
struct Step {
  double load = 1;
  Role role = Role::scout;
  std::uint64_t conversations = 1;
  double length = 1;  // In usual trials.
};

// How a probe stands against one limit.
struct Reading {
  std::optional<double> value, low, high;  // With its interval within the run, where that has ends.
  // About the logarithm of value over limit, kept from -1 to 1, and above 0 just if the limit is broken. A
  // scout's is a forecast for a trial.
  double margin = -1;
  double error = 0;        // The margin's standard error.
  bool too_light = false;  // Broken for want of load, as a floor under throughput is.
};

// Why a probe says nothing of the limits.
enum class Obstacle {
  none,
  failures,
  client_bound,
  figure_absent,
  invalid,
  // No probe can follow these.
  server_lost,
  token_cap,
  interrupted,
};

// All that a search keeps of a run. It is stored with the point, so the store is enough to go on from.
struct Probe : Step {
  std::uint32_t number = 1;
  bool resumed = false;           // The first after the search was taken up again.
  std::vector<Reading> readings;  // One for each limit.
  Obstacle obstacle = Obstacle::none;
  std::string problem;  // The obstacle, or the failures, in words.

  std::uint64_t completed = 0, failed = 0;
  double latency_s = 0;            // The mean of whole conversations, from their due time.
  bool overlapped = false;         // Whether two were ever open at once.
  std::optional<double> offered;   // Of an open loop: the rate that chance made of the one asked.
  std::optional<double> capacity;  // The rate served, if the queue kept growing.
  std::optional<double> output_tokens_per_s, interactivity_tokens_per_s;
  double server_s = 0;
  std::uint64_t tokens = 0;  // Input and output, warm-up included.

  std::optional<store::PointId> point_id;

  bool is_clean() const { return obstacle == Obstacle::none; }
  // The worst of its readings'.
  double margin() const;
  bool holds() const;
};

using Probes = std::span<const Probe>;

const char* name_of(Role role);

json::value to_json(Probes probes);
std::vector<Probe> probes_from(const json::value& list);

void attach(const Probe& probe, records::Point& point);
// Empty unless a search made the point.
std::optional<Probe> probe_of(const store::StoredPoint& point);

// Before a search is taken up again: whatever stopped it may have been mended.
void forget_obstacles(std::vector<Probe>& probes);
// Adds the next of a search's stored probes, as the search itself did.
void replay(const Probe& probe, std::vector<Probe>& probes);

}  // namespace wattmark::sweep::search
