#pragma once

#include <atomic>

namespace wattmark {

// Set from any thread or a signal handler; long work polls it and winds down.
using StopFlag = std::atomic<bool>;

// From here on SIGINT, SIGTERM and SIGHUP set the returned flag. A second SIGINT ends the process at once.
const StopFlag& stop_on_signals();

}  // namespace wattmark
