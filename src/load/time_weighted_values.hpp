#pragma once

#include <optional>
#include <vector>

#include "records/summary.hpp"

namespace wattmark::load {

// The values that a non-negative quantity took, and for how long.
class HeldValues {
 public:
  struct Held {
    double value, ns;
  };
  struct Figures {
    records::TimeWeighted effective;              // Over all the time, idle time counting as 0.
    std::optional<records::TimeWeighted> active;  // Without the idle time; empty if there was no other.
  };

  explicit HeldValues(std::size_t expected) { held_.reserve(expected); }

  void hold(double value, double ns) {
    // Sums that should cancel can end a rounding error below zero.
    if (value <= 0) {
      zero_ns_ += ns;
    } else if (!held_.empty() && held_.back().value == value) {
      held_.back().ns += ns;
    } else {
      held_.push_back({value, ns});
    }
  }
  void idle(double ns) { idle_ns_ += ns; }

  // Some time must have passed. Leaves this empty, to be used again.
  Figures take_figures();

 private:
  std::vector<Held> held_;  // Those above zero.
  double zero_ns_ = 0, idle_ns_ = 0;
};

}  // namespace wattmark::load
