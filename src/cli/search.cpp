#include "cli/commands.hpp"

namespace wattmark::cli {

void add_search(Command&) {}

}  // namespace wattmark::cli
