#include "base/interrupt.hpp"

#include <csignal>

namespace wattmark {

const StopFlag& stop_on_signals() {
  static StopFlag stop{false};
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    ::sigaction(number, nullptr, &action);
    if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // Under nohup.
    action.sa_handler = [](int) { stop = true; };
    action.sa_flags = SA_RESTART | (number == SIGINT ? static_cast<int>(SA_RESETHAND) : 0);
    ::sigaction(number, &action, nullptr);
  }
  return stop;
}

}  // namespace wattmark
