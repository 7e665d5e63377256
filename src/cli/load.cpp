#include "cli/commands.hpp"

namespace wattmark::cli {

void add_load(Command& /*root*/) {}

}  // namespace wattmark::cli
