#pragma once

#include "cli/command.hpp"

// Each is defined in the file of its name.
namespace wattmark::cli {

void add_run(Command& root);
void add_node(Command& root);
void add_matrix(Command& root);
void add_load(Command& root);
void add_profile(Command& root);
void add_bench(Command& root);
void add_mock(Command& root);
void add_mesh(Command& root);
void add_report(Command& root);
void add_serve(Command& root);

}  // namespace wattmark::cli
