#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.hpp"
#include "base/time.hpp"
#include "matrix/role.hpp"

namespace wattmark::launch {

// A program and all that it starts, under a guardian. Make it while no other thread runs: the guardian is a
// fork.
class Process {
 public:
  // `grace` is the time from TERM to KILL. Throws Failure; a program that cannot be run is an ending instead.
  Process(const matrix::Invocation& invocation, const Descriptor& output, Duration grace,
          const Descriptor& input = {});
  ~Process() { stop(); }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  // How the program ended, if it does within `wait`. Any thread may ask.
  std::optional<std::string> ending(Duration wait) const;
  // Returns at once, so that several can end side by side.
  void ask_to_stop() noexcept;
  // Waits until none of its processes is left. False if that could not be made sure.
  bool stop() noexcept;

 private:
  std::string program_;
  Descriptor channel_;
  pid_t guardian_ = 0;
};

struct Answer {
  std::string output;  // With its stderr.
  std::string fault;   // Empty if it exited with 0. Else as in "exited with code 1".
};

// Runs a short program to its end, or ends it after `timeout`. Call it while no other thread runs.
Answer ask(const std::vector<std::string>& argv, Duration timeout);

}  // namespace wattmark::launch
