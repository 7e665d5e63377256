#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/compare/pair.hpp"
#include "report/compare/side.hpp"

// Two sides, set against each other configuration by configuration.
namespace wattmark::report {

struct GateRules {
  bool allow_missing = false;   // A configuration that the candidate lacks is no fault.
  bool require_answer = false;  // "Too noisy to tell" is one.
};

struct Contrast {
  Side baseline, candidate;
  Rules rules;
  std::vector<Pair> pairs;
  std::optional<Finding> finding;        // Empty if nothing was judged.
  std::vector<std::string> gate_faults;  // Why a gate would not hold.
  bool gated = false;                    // Whether one was asked for.
};

// Equal configurations pair up. If the sides share none, those with the same workload and load do.
Contrast contrast(Side baseline, Side candidate, const Rules& rules, const GateRules& gate = {});

// What holds for the comparison as a whole, in sentences.
std::vector<std::string> notes_on(const Contrast& contrast);

json::object to_json(const Contrast& contrast);
// With `details`, every pair's figures, however many pairs there are.
std::string contrast_text(const Contrast& contrast, bool details);
// It fits in a comment on a pull request.
std::string contrast_markdown(const Contrast& contrast);

}  // namespace wattmark::report
