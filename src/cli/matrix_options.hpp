#pragma once

#include <string>

#include "cli/command.hpp"
#include "matrix/listing.hpp"
#include "matrix/matrix.hpp"

namespace wattmark::cli {

// What `matrix` and `run` share.
struct MatrixOptions {
  std::string file;
  matrix::Selection selection;
  matrix::Overrides overrides;
  bool json = false;

  void add_to(Command& command) {
    command.text("matrix", file, "FILE", "The matrix, in YAML");
    command.texts("--suite", selection.suites, "NAME", "Only the cases of this suite; may be repeated");
    command.texts("--case", selection.cases, "GLOB", "Only the cases whose name matches; may be repeated");
    command.flag("--json", json, "Print JSON");
  }

  void add_overrides_to(Command& command) {
    command.section("Changes to every case");
    command.number("--duration", overrides.duration_s, {0.001, 1e7},
                   "Seconds to measure each point, in place of its own duration and request count");
    command.option("--repeats", "N", "Measure each point this many times; the same as --set repeats=N",
                   [this](const std::string& given) { overrides.assignments.push_back("repeats=" + given); });
    command.text("--trace", overrides.trace, "PATH", "The file or folder for the cases that replay a trace");
    command.flag("--simulate", overrides.simulate, "Start `wattmark mock` in place of every server");
    command.text("--command", overrides.command, "WORDS", "The command that starts a server");
    command.texts("--set", overrides.assignments, "KEY=VALUE",
                  "Set a key, as in benchmark.seed=7 or 'concurrency=[1,8]'; may be repeated");
  }

  std::vector<matrix::Case> resolve() const {
    return matrix::resolve(file, selection, matrix::this_host(), overrides);
  }
};

}  // namespace wattmark::cli
