#pragma once

namespace wattmark {

// Whether the flag of stop_on_signals() is set. Asking installs no handler.
bool stop_signalled();

}  // namespace wattmark
