#pragma once

#include <optional>
#include <string>
#include <vector>

namespace wattmark::matrix {

// What the command line changes in every case.
struct Overrides {
  std::vector<std::string> assignments;  // "benchmark.seed=7": a key's path, and its value in YAML.
  std::string command;                   // In place of `server.command`.
  std::string trace;                     // For the cases that replay one.
  std::optional<double> duration_s;      // Of each point, in place of its request count and duration.
  bool simulate = false;                 // Every server becomes `wattmark mock`.
};

}  // namespace wattmark::matrix
