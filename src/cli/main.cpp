#include "cli/commands.hpp"

int main(int argc, char** argv) {
  using namespace wattmark::cli;
  return run_command_line(argc, argv, [](Command& root) {
    for (const auto add :
         {add_run, add_matrix, add_load, add_profile, add_bench, add_mock, add_mesh, add_report, add_serve}) {
      add(root);
    }
  });
}
