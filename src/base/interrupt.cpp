#include "base/interrupt.hpp"

#include <csignal>

#include "base/stop_signalled.hpp"

namespace wattmark {
namespace {

StopFlag signalled{false};

}  // namespace

bool stop_signalled() {
  return signalled;
}

const StopFlag& stop_on_signals() {
  if (signalled) return signalled;  // A new handler would swallow the second SIGINT.
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    ::sigaction(number, nullptr, &action);
    if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // Under nohup.
    action.sa_handler = [](int) { signalled = true; };
    action.sa_flags = SA_RESTART | (number == SIGINT ? static_cast<int>(SA_RESETHAND) : 0);
    ::sigaction(number, &action, nullptr);
  }
  return signalled;
}

}  // namespace wattmark
