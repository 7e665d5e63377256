#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "base/time.hpp"

namespace wattmark::load {

// A step function of time, built from changes that come in any order. `Level` is a struct of numbers with +=.
//
// It is exact up to `exact_limit` changes. Past that it keeps only its value at evenly spaced instants.
// Sampling, unlike averaging over each interval, leaves idle time and the spread of values unbiased.
template <class Level>
class StepFunction {
 public:
  static constexpr std::size_t instants = std::size_t{1} << 18;  // At least half of them fall inside the run.

  explicit StepFunction(std::size_t exact_limit) : exact_limit_(exact_limit) {}

  void change(Duration at, const Level& by) {
    const auto at_ns = static_cast<std::uint64_t>(std::max<std::int64_t>(at.count(), 0));
    if (!grid_.empty()) return change_grid(at_ns, by);
    if (changes_.empty()) changes_.reserve(exact_limit_);  // Pages cost nothing until written; copies do.
    changes_.push_back({at_ns, by});
    latest_ns_ = std::max(latest_ns_, at_ns);
    if (changes_.size() >= exact_limit_) move_to_grid();
  }

  // Calls visit(level, nanoseconds) for each stretch of [start, end), in order.
  template <class Visit>
  void walk(Duration start, Duration end, const Visit& visit) {
    Level level{};
    std::int64_t reached_ns = start.count();
    const auto hold_until = [&](std::uint64_t at_ns) {
      const auto until_ns = std::min(static_cast<std::int64_t>(at_ns), end.count());
      if (until_ns <= reached_ns) return;
      visit(level, static_cast<double>(until_ns - reached_ns));
      reached_ns = until_ns;
    };
    if (!std::exchange(sorted_, true)) sort_changes();
    for (const Change& change : changes_) {
      hold_until(change.at_ns);
      level += change.by;
    }
    for (std::size_t instant = 0; instant < grid_.size(); ++instant) {
      hold_until(instant << shift_);
      level += grid_[instant];
    }
    hold_until(end.count());
  }

 private:
  struct Change {
    std::uint64_t at_ns;
    Level by;
  };

  std::size_t instant_from(std::uint64_t at_ns) const {
    return (at_ns + (std::uint64_t{1} << shift_) - 1) >> shift_;
  }

  void change_grid(std::uint64_t at_ns, const Level& by) {
    while (instant_from(at_ns) >= instants) drop_odd_instants();
    grid_[instant_from(at_ns)] += by;
  }

  void move_to_grid() {
    while (instant_from(latest_ns_) >= instants) ++shift_;
    grid_.resize(instants);
    for (const Change& change : std::exchange(changes_, {})) change_grid(change.at_ns, change.by);
  }

  void drop_odd_instants() {
    ++shift_;
    for (std::size_t instant = 1; instant < instants; ++instant) {
      const Level by = std::exchange(grid_[instant], {});
      grid_[(instant + 1) / 2] += by;
    }
  }

  // Deals the changes into short spans of time first, which is several times quicker than one big sort.
  void sort_changes() {
    const auto span_bits = static_cast<int>(std::bit_width(latest_ns_ / (changes_.size() / 2 + 1)));
    std::vector<std::uint32_t> next((latest_ns_ >> span_bits) + 2);
    for (const Change& change : changes_) ++next[(change.at_ns >> span_bits) + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    std::vector<Change> dealt(changes_.size());
    for (const Change& change : changes_) dealt[next[change.at_ns >> span_bits]++] = change;
    std::uint32_t first = 0;
    for (const std::uint32_t last : next) {
      if (last - first > 1) {
        std::sort(dealt.begin() + first, dealt.begin() + last,
                  [](const Change& a, const Change& b) { return a.at_ns < b.at_ns; });
      }
      first = last;
    }
    changes_ = std::move(dealt);
  }

  std::size_t exact_limit_;
  std::vector<Change> changes_;
  std::uint64_t latest_ns_ = 0;
  bool sorted_ = false;
  std::vector<Level> grid_;  // The change since the instant before. Instants are 2^shift_ ns apart.
  int shift_ = 0;
};

}  // namespace wattmark::load
