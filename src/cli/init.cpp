#include "cli/commands.hpp"

namespace wattmark::cli {

void add_init(Command&) {}

}  // namespace wattmark::cli
