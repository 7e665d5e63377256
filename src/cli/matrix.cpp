#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/matrix_options.hpp"

namespace wattmark::cli {

void add_matrix(Command& root) {
  Command command = root.subcommand("matrix", "Print the resolved cases of a matrix; start nothing");
  auto& options = command.options<MatrixOptions>();
  options.add_to(command);
  options.add_overrides_to(command);
  command.action([&options] {
    fmt::print("{}", matrix::listing(options.resolve(), options.json));
    return exit_done;
  });
}

}  // namespace wattmark::cli
