#include "cli/commands.hpp"

namespace wattmark::cli {

void add_bench(Command& /*root*/) {}

}  // namespace wattmark::cli
