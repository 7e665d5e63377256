#include "sweep/search/prober.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "load/repeats.hpp"
#include "report/point_view.hpp"
#include "report/table.hpp"
#include "sweep/search/length.hpp"

namespace wattmark::sweep::search {
namespace {

load::Extent extent_of(load::Extent given, const Goal& goal, Probes earlier, const Step& step) {
  if (!given.any() || step.role == Role::scout)
    return {.conversations = step.conversations, .duration_s = given.duration_s};
  // With fewer, the load would never be reached, and so would seem to hold.
  const std::uint64_t least = step_at(goal, earlier, Role::scout, step.load).conversations;
  for (auto* count : {&given.requests, &given.conversations}) {
    if (*count) *count = std::max(**count, least);
  }
  return given;
}

std::uint64_t tokens_left(const load::Plan& plan, Probes earlier) {
  // The two requests that calibrate each probe are not among its records.
  const std::uint64_t calibration = 256 + (plan.workload.input ? plan.workload.input->mean : 1024);
  std::uint64_t spent = 0;
  for (const Probe& probe : earlier) spent += probe.tokens + calibration;
  return std::max(*plan.max_total_tokens, spent + 1) - spent;
}

}  // namespace

load::Plan plan_of_probe(load::Plan base, const Goal& goal, Probes earlier, const Step& step,
                         std::uint32_t number, bool cold) {
  if (goal.is_open()) {
    base.pacing.requests_per_s = step.load;
  } else {
    base.pacing.concurrency = static_cast<std::uint32_t>(step.load);
  }
  base.extent = extent_of(base.extent, goal, earlier, step);
  if (cold && !base.warm_up.any()) base.warm_up.requests = 2;
  // Requests that are cancelled leave no latency, and they are the slowest.
  if (base.extent.duration_s && base.grace_s == load::Plan().grace_s)
    base.grace_s = base.target.request_timeout_s;
  if (base.max_total_tokens) base.max_total_tokens = tokens_left(base, earlier);
  base.max_failure_share = goal.max_failure_share;
  base.seed = load::seed_of_run(base.seed, number);
  load::mark_every_pass(base.workload);
  return base;
}

void ProbeSink::add_requests(std::span<const records::Request> requests) {
  for (const records::Request& request : requests) gauge_.add(request);
  next_.add_requests(requests);
}

void ProbeSink::finish_point(const records::Point& point) {
  store::StoredPoint finished{point};
  Probe probe = gauge_.finish(point.summary, report::point_json(finished));
  probe.number = number_;
  probe.resumed = resumed_;
  attach(probe, finished);
  std::vector<std::string>& warnings = finished.summary.verdict.warnings;
  if (probe.role == Role::scout)
    warnings.emplace_back(
        "short_probe: a search ran this only to see where to look, so its figures are rough");
  if (probe.capacity) {
    warnings.push_back(fmt::format(
        "growing_queue: the server kept up with only {} arrivals a second, so a longer run would be slower",
        report::figure_text(probe.capacity)));
  }
  next_.finish_point(finished);
}

Probe take_probe(Probes earlier, const Step& step, const std::function<store::StoredPoint()>& measure) {
  try {
    return probe_of(measure()).value();
  } catch (const InputError& error) {
    // The plan has run before, so only its load can be at fault.
    if (std::ranges::none_of(earlier, [&](const Probe& probe) { return probe.load < step.load; })) throw;
    Probe probe{step};
    probe.obstacle = Obstacle::client_bound;
    probe.problem = error.problem() + "; " + error.remedy();
    return probe;
  }
}

}  // namespace wattmark::sweep::search
