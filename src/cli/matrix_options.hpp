#pragma once

#include <string>

#include "cli/command.hpp"
#include "matrix/matrix.hpp"

namespace wattmark::cli {

// What `matrix` and `run` share.
struct MatrixOptions {
  std::string file;
  matrix::Selection selection;
  bool json = false;

  void add_to(Command& command) {
    command.text("matrix", file, "FILE", "The matrix, in YAML");
    command.texts("--suite", selection.suites, "NAME", "Only the cases of this suite; may be repeated");
    command.texts("--case", selection.cases, "GLOB", "Only the cases whose name matches; may be repeated");
    command.flag("--json", json, "Print JSON");
  }

  std::vector<matrix::Case> resolve() const { return matrix::resolve(file, selection, matrix::this_host()); }
};

}  // namespace wattmark::cli
