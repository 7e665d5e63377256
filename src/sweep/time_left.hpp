#pragma once

#include <optional>
#include <vector>

#include "base/time.hpp"
#include "load/plan.hpp"

namespace wattmark::sweep {

// What is known ahead of how long a point takes.
struct Effort {
  double timed_s = 0;  // The phases that a duration or a rate sets.
  double rounds = 0;   // The others: requests, one after another, in each lane of a closed loop.
};

// `file_size` is the conversations in one pass over the plan's file, if it has one.
Effort effort_of(const load::Plan& plan, std::optional<std::uint64_t> file_size);

// Guesses the rest of a sweep from its past. Points are numbered in the order that they run.
class TimeLeft {
 public:
  void add_point(Effort effort, bool starts_server) { points_.push_back({effort, starts_server}); }

  void server_started(Duration took) { start_s_ = to_seconds(took); }
  void point_finished(std::size_t point, Duration took);

  // From `elapsed` into `point` to the end. `projected` is the whole of that point, once its progress tells.
  std::optional<Duration> estimate(std::size_t point, Duration elapsed,
                                   std::optional<Duration> projected) const;

 private:
  struct Planned {
    Effort effort;
    bool starts_server = false;
  };
  std::optional<double> round_s_of(std::size_t point, Duration took) const;

  std::vector<Planned> points_;
  double start_s_ = 0;
  std::optional<double> round_s_;  // Of the latest point, which is the most like the next.
};

}  // namespace wattmark::sweep
