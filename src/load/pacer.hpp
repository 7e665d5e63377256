#pragma once

#include <cstdint>

#include "base/random.hpp"
#include "base/time.hpp"
#include "load/plan.hpp"

namespace wattmark::load {

// Due times of an open loop, from its start. They are absolute, so a late send delays no later one.
class Pacer {
 public:
  // The pacing must have a rate.
  Pacer(const Pacing& pacing, std::uint64_t seed) : pacing_(pacing), random_(seed) {}

  // `index` must not go back from one call to the next.
  Duration due(std::uint64_t index);

 private:
  Pacing pacing_;
  Random random_;
  std::uint64_t reached_ = 0;
  double mean_gaps_ = 0;  // The time of arrival `reached_`, in mean gaps.
};

}  // namespace wattmark::load
