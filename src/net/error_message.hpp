#pragma once

#include <string>
#include <string_view>

namespace wattmark::net {

// The message in the body of a server's error, in any engine's shape; failing that, the body itself.
std::string error_message(std::string_view body);

}  // namespace wattmark::net
