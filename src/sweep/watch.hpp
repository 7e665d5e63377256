#pragma once

#include <thread>

#include "base/interrupt.hpp"
#include "sweep/fleet.hpp"

namespace wattmark::sweep {

// Raises one flag when the user asks to stop or a server ends. Without it, a worker that outlives its
// server and holds the connections open would keep a run waiting for every timeout.
class Watch {
 public:
  Watch(const Fleet& fleet, const StopFlag& user_stop)
      : thread_([this, &fleet, &user_stop](const std::stop_token& done) {
          while (!done.stop_requested() && !stop_) {
            stop_ = user_stop || fleet.loss({});
            std::this_thread::sleep_for(std::chrono::milliseconds(50));
          }
        }) {}

  const StopFlag& stop() const { return stop_; }

 private:
  StopFlag stop_{false};
  std::jthread thread_;
};

}  // namespace wattmark::sweep
