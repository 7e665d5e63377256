#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "report/compare/difference.hpp"
#include "report/compare/result.hpp"
#include "report/compare/rules.hpp"

namespace wattmark::report {

struct FigureChange : Difference {
  const Measure* measure = nullptr;
  double tolerance = 0;
  std::optional<Finding> finding;  // Empty if it is only shown.
};

struct SetupChange {
  std::string section, name;
  std::optional<std::string> baseline, value;
};

// One configuration on both sides of a comparison.
struct Pair {
  enum class Status : std::uint8_t {
    compared,
    missing,      // The candidate has no result for it.
    failed,       // The candidate has no valid one.
    no_baseline,  // The baseline has no valid one.
  };

  ResultList baseline, candidate;  // Oldest first. Once judged, only the valid ones.
  std::string label;
  Status status = Status::compared;
  std::string fault;                    // Why it failed.
  std::size_t invalid_results = 0;      // Left out of the candidate.
  bool repeats_failed = false;          // Those lost requests or are the most, so the rest only survived.
  bool by_run = false;                  // Each run's repeats count as one result.
  std::vector<FigureChange> figures;    // The judged ones first.
  std::vector<const Measure*> lacking;  // Those that would be judged, but that only the baseline has.
  std::optional<Finding> finding;
  std::vector<SetupChange> differences;  // Between the newest of each side.
  std::vector<std::string> obstacles;  // As point_diff.hpp has them, with "protocol" and "hardware_unknown".

  // Whether an obstacle makes the sides answers to different questions.
  bool asks_differently() const;
  // The figure that its verdict rests on. May be null.
  const FigureChange* deciding() const;
};

// Sets its status, and leaves out what is invalid.
Pair make_pair_of(ResultList baseline, ResultList candidate);
// Of a pair that can be compared. `false_alarm` is this pair's part of the chance of a false "worse".
void judge(Pair& pair, const Rules& rules, double false_alarm);

json::object to_json(const Pair& pair);

}  // namespace wattmark::report
