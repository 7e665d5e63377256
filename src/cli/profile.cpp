#include "cli/commands.hpp"

namespace wattmark::cli {

void add_profile(Command& /*root*/) {}

}  // namespace wattmark::cli
