#include "cli/commands.hpp"

namespace wattmark::cli {

void add_report(Command& /*root*/) {}

}  // namespace wattmark::cli
