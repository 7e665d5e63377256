#include "cli/commands.hpp"

namespace wattmark::cli {

void add_doctor(Command&) {}

}  // namespace wattmark::cli
