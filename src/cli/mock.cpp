#include "cli/commands.hpp"

namespace wattmark::cli {

void add_mock(Command& /*root*/) {}

}  // namespace wattmark::cli
