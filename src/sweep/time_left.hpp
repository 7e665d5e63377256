#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "load/plan.hpp"

namespace wattmark::sweep {

// What is known ahead of how long a point takes.
struct Effort {
  double timed_s = 0;  // The phases that a duration or a rate sets.
  double rounds = 0;   // The others: requests, one after another, in each lane of a closed loop.
  double lanes = 1;
  std::string requests;  // Equal for points whose requests are alike.
};

// `file_size` is the conversations in one pass over the plan's file, if it has one.
Effort effort_of(const load::Plan& plan, std::optional<std::uint64_t> file_size);

// Guesses the rest of a sweep from its past. Points are numbered in the order that they run.
class TimeLeft {
 public:
  void add_point(Effort effort, bool starts_server);

  void server_started(Duration took) { start_s_ = to_seconds(took); }
  void point_finished(std::size_t point, Duration took);

  // From `elapsed` into `point` to the end. `projected` is the whole of that point, once its progress tells.
  std::optional<Duration> estimate(std::size_t point, Duration elapsed,
                                   std::optional<Duration> projected) const;

 private:
  struct Planned {
    Effort effort;
    bool starts_server = false;
    std::size_t server = 0;
  };
  struct Pace {
    std::size_t point = 0;
    double round_s = 0;
  };
  void add_pace(std::vector<Pace>& paces, std::size_t point, Duration took) const;
  double speed_ratio(const std::vector<Pace>& paces) const;
  double extrapolated_round_s(const std::vector<Pace>& paces, const Effort& effort) const;
  const Pace* same_load(const std::vector<Pace>& paces, std::size_t before, const Effort& effort) const;

  std::vector<Planned> points_;
  std::vector<Pace> paces_;  // The latest, oldest first.
  double start_s_ = 0;
};

}  // namespace wattmark::sweep
