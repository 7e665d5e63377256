#pragma once

#include "base/time.hpp"
#include "matrix/role.hpp"

namespace wattmark::launch {

// The one message that a guardian sends.
struct Ending {
  int start_errno = 0;  // Not 0 if the program never ran.
  int wait_status = 0;
};

// The life of a process forked from wattmark to stand between it and a server. It starts the server with
// `output` as stdout and stderr and `input`, unless that is -1, as stdin. It adopts the server's orphans, so
// none escapes by changing its name, group or session. When the server ends, or `channel` closes (as it does
// when wattmark is killed), it sends them all TERM, and KILL after `grace`. It exits with 0 once none is
// left.
[[noreturn]] void guard(const matrix::Invocation& invocation, int channel, int input, int output,
                        Duration grace) noexcept;

}  // namespace wattmark::launch
