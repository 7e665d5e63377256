#include "cli/commands.hpp"

int main(int argc, char** argv) {
  using namespace wattmark::cli;
  return run_command_line(argc, argv, [](Command& root) {
  });
}
