#include "cli/commands.hpp"

namespace wattmark::cli {

void add_run(Command& /*root*/) {}

}  // namespace wattmark::cli
