#include "cli/commands.hpp"

namespace wattmark::cli {

void add_serve(Command& /*root*/) {}

}  // namespace wattmark::cli
