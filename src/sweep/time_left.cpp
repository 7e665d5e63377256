#include "sweep/time_left.hpp"

#include <algorithm>

namespace wattmark::sweep {

Effort effort_of(const load::Plan& plan, std::optional<std::uint64_t> file_size) {
  Effort effort;
  const auto add = [&](std::optional<double> duration_s, std::optional<std::uint64_t> requests) {
    if (duration_s) {
      effort.timed_s += *duration_s;
    } else if (requests && plan.pacing.requests_per_s) {
      effort.timed_s += static_cast<double>(*requests) / *plan.pacing.requests_per_s;
    } else if (requests) {
      effort.rounds += static_cast<double>(*requests) / plan.pacing.concurrency.value_or(1);
    }
  };
  add(plan.warm_up.duration_s, plan.warm_up.requests);
  add(plan.extent.duration_s, plan.extent.requests ? plan.extent.requests : file_size);
  return effort;
}

std::optional<double> TimeLeft::round_s_of(std::size_t point, Duration took) const {
  const Effort& effort = points_[point].effort;
  if (effort.rounds == 0) return round_s_;
  return std::max(0.0, to_seconds(took) - effort.timed_s) / effort.rounds;
}

void TimeLeft::point_finished(std::size_t point, Duration took) {
  round_s_ = round_s_of(point, took);
}

std::optional<Duration> TimeLeft::estimate(std::size_t point, Duration elapsed,
                                           std::optional<Duration> projected) const {
  const auto round_s = projected ? round_s_of(point, *projected) : round_s_;
  double left_s = 0;
  for (std::size_t at = point; at < points_.size(); ++at) {
    const auto& [effort, starts_server] = points_[at];
    if (effort.rounds > 0 && !round_s) return std::nullopt;
    const double takes_s = effort.timed_s + (round_s ? effort.rounds * *round_s : 0);
    left_s +=
        at == point ? std::max(0.0, takes_s - to_seconds(elapsed)) : takes_s + (starts_server ? start_s_ : 0);
  }
  return from_seconds(left_s);
}

}  // namespace wattmark::sweep
