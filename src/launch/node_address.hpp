#pragma once

#include <string>

namespace wattmark::launch {

// The IPv4 address at which other nodes reach this one, which its scheduler calls `name`. Throws Failure.
std::string reachable_address(const std::string& name);

}  // namespace wattmark::launch
