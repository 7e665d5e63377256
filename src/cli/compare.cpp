#include "cli/commands.hpp"

namespace wattmark::cli {

void add_compare(Command&) {}

}  // namespace wattmark::cli
