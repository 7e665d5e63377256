#include "sweep/time_left.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace wattmark::sweep {

Effort effort_of(const load::Plan& plan, std::optional<std::uint64_t> file_size) {
  const workload::Spec& spec = plan.workload;
  Effort effort{.lanes = static_cast<double>(plan.pacing.concurrency.value_or(1)),
                .requests = fmt::format("{} {} {}", spec.input ? spec.input->mean : 0,
                                        spec.output ? spec.output->mean : 0, spec.file)};
  const auto add = [&](std::optional<double> duration_s, std::optional<std::uint64_t> requests) {
    if (duration_s) {
      effort.timed_s += *duration_s;
    } else if (requests && plan.pacing.requests_per_s) {
      effort.timed_s += static_cast<double>(*requests) / *plan.pacing.requests_per_s;
    } else if (requests) {
      effort.rounds += static_cast<double>(*requests) / effort.lanes;
    }
  };
  add(plan.warm_up.duration_s, plan.warm_up.requests);
  add(plan.extent.duration_s, plan.extent.requests ? plan.extent.requests : file_size);
  return effort;
}

void TimeLeft::add_point(Effort effort, bool starts_server) {
  const std::size_t server = points_.empty() ? 0 : points_.back().server + (starts_server ? 1 : 0);
  points_.push_back({std::move(effort), starts_server, server});
}

void TimeLeft::add_pace(std::vector<Pace>& paces, std::size_t point, Duration took) const {
  constexpr std::size_t remembered = 64;
  const Effort& effort = points_[point].effort;
  if (effort.rounds == 0) return;
  paces.push_back({point, std::max(1e-9, to_seconds(took) - effort.timed_s) / effort.rounds});
  if (paces.size() > remembered) paces.erase(paces.begin());
}

void TimeLeft::point_finished(std::size_t point, Duration took) {
  add_pace(paces_, point, took);
}

const TimeLeft::Pace* TimeLeft::same_load(const std::vector<Pace>& paces, std::size_t before,
                                          const Effort& effort) const {
  for (auto pace = paces.rbegin(); pace != paces.rend(); ++pace) {
    const Effort& known = points_[pace->point].effort;
    if (pace->point < before && known.lanes == effort.lanes && known.requests == effort.requests)
      return &*pace;
  }
  return nullptr;
}

// How much longer the latest server takes than earlier ones did under the same loads.
double TimeLeft::speed_ratio(const std::vector<Pace>& paces) const {
  double now_s = 0, then_s = 0;
  for (const Pace& pace : paces) {
    const Pace* earlier = same_load(paces, pace.point, points_[pace.point].effort);
    if (earlier == nullptr || points_[pace.point].server != points_[paces.back().point].server) continue;
    now_s += pace.round_s;
    then_s += earlier->round_s;
  }
  return then_s > 0 ? now_s / then_s : 1;
}

// A round takes as long at any concurrency on a server with room to spare, and grows in proportion on one
// that is full. The last two points say where between those this one is; with only one, it is taken to be
// halfway.
double TimeLeft::extrapolated_round_s(const std::vector<Pace>& paces, const Effort& effort) const {
  const Pace& last = paces.back();
  const Effort& latest = points_[last.point].effort;
  double exponent = 0.5;
  if (paces.size() > 1) {
    const Pace& previous = paces[paces.size() - 2];
    const Effort& before = points_[previous.point].effort;
    if (before.requests == latest.requests && before.lanes < latest.lanes)
      exponent = std::clamp(std::log(last.round_s / previous.round_s) / std::log(latest.lanes / before.lanes),
                            0.0, 1.0);
  }
  return last.round_s * std::pow(effort.lanes / latest.lanes, exponent);
}

std::optional<Duration> TimeLeft::estimate(std::size_t point, Duration elapsed,
                                           std::optional<Duration> projected) const {
  std::vector<Pace> paces = paces_;
  if (projected) add_pace(paces, point, *projected);
  const double ratio = speed_ratio(paces);
  double left_s = 0;
  for (std::size_t at = point; at < points_.size(); ++at) {
    const auto& [effort, starts_server, server] = points_[at];
    double takes_s = effort.timed_s;
    if (effort.rounds > 0) {
      if (paces.empty()) return std::nullopt;
      const Pace* same = same_load(paces, at + 1, effort);
      const bool latest_server =
          same != nullptr && points_[same->point].server == points_[paces.back().point].server;
      takes_s += effort.rounds * (same == nullptr ? extrapolated_round_s(paces, effort)
                                                  : same->round_s * (latest_server ? 1 : ratio));
    }
    left_s +=
        at == point ? std::max(0.0, takes_s - to_seconds(elapsed)) : takes_s + (starts_server ? start_s_ : 0);
  }
  return from_seconds(left_s);
}

}  // namespace wattmark::sweep
