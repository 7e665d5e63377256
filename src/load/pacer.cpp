#include "load/pacer.hpp"

#include <cmath>

namespace wattmark::load {

Duration Pacer::due(std::uint64_t index) {
  const double shape = pacing_.arrivals == Arrivals::gamma ? pacing_.gamma_shape : 1;
  for (; reached_ < index; ++reached_) {
    mean_gaps_ += pacing_.arrivals == Arrivals::constant ? 1 : random_.gamma(shape, 1 / shape);
  }
  const double at_full_rate_s = mean_gaps_ / *pacing_.requests_per_s;
  // A rate that rises evenly over the ramp sends half as many in that time.
  const double ramp_s = pacing_.ramp_s;
  return from_seconds(at_full_rate_s < ramp_s / 2 ? std::sqrt(2 * ramp_s * at_full_rate_s)
                                                  : at_full_rate_s + ramp_s / 2);
}

}  // namespace wattmark::load
