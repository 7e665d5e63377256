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
    // Never freed: the program ends here, and freeing would take a sixth of its time.
    static const auto* const cases = new std::vector(options.resolve());
    fmt::print("{}", matrix::listing(*cases, options.json));
    return exit_done;
  });
}

}  // namespace wattmark::cli
