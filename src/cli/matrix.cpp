#include "cli/commands.hpp"

namespace wattmark::cli {

void add_matrix(Command& /*root*/) {}

}  // namespace wattmark::cli
