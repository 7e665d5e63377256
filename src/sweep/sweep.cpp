#include "sweep/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "launch/log.hpp"
#include "report/eval_view.hpp"
#include "sweep/case_sink.hpp"
#include "sweep/progress_board.hpp"
#include "sweep/readiness.hpp"
#include "sweep/search/answer.hpp"
#include "sweep/search/prober.hpp"
#include "sweep/search/search.hpp"
#include "sweep/watch.hpp"
#include "telemetry/collectors/point_power.hpp"

namespace wattmark::sweep {
namespace {

class PhaseRun {
 public:
  PhaseRun(const PlannedCase& planned, const matrix::Phase& phase, const PhaseFolders& folders,
           const Means& means, CaseResult& result)
      : planned_(planned),
        resolved_(*planned.resolved),
        phase_(phase),
        folders_(folders),
        means_(means),
        tracker_(means.tracker),
        result_(result) {}

  void run() {
    tracker_.begin_phase(phase_.kind);
    attempt([&] {
      check_accuracy_needs(planned_);
      place_servers();
      if (is_benchmark()) find_power_sensors();
      if (!start_workers()) return;
      fleet_.start(fleet_.all().size());
      std::optional<Watch> watch(std::in_place, fleet_, means_.stop);
      if (!await_front(watch->stop())) return;
      if (is_benchmark() && planned_.goal) return run_searches(watch->stop());
      if (is_benchmark()) return measure_points(watch->stop());
      watch.reset();  // A task may start programs, which no other thread may be running for.
      take_scores();
    });
    meter_.reset();
    stop_servers();
    if (failure_) {
      report_failure();
    } else {
      result_.status = cut_short_ ? CaseStatus::interrupted : CaseStatus::done;
    }
  }

 private:
  void attempt(const std::function<void()>& step) {
    try {
      step();
    } catch (const Error& error) {
      if (failure_) tracker_.note(failure_->what());
      failure_ = Failure(error.problem(), error.remedy());
    }
  }

  bool is_benchmark() const { return phase_.kind == matrix::PhaseKind::benchmark; }

  void place_servers() {
    if (resolved_.accuracy) tracker_.note(fmt::format("{} phase", name_of(phase_.kind)));
    if (phase_.roles.empty()) return;
    if (!resolved_.deployment.simulated) {
      for (const std::string& obstacle : means_.launcher.obstacles()) tracker_.note("warning: " + obstacle);
    }
    launch::make_folder(folders_.logs);
    fleet_ = Fleet(means_.launcher, phase_.roles, folders_.logs);
    result_.log_path = fleet_.all().back().log_path;
    for (const launch::Placed& placed : fleet_.all()) {
      tracker_.note(fmt::format("starting {} at {}, logging to {}", title_of(*placed.role), placed.url,
                                placed.log_path));
    }
  }

  // Before the servers start, so that a case which requires power does not load its model in vain.
  void find_power_sensors() {
    if (!records_power(resolved_)) return;
    meter_ = means_.make_meter(resolved_, fleet_.all());
    foreseen_no_power_ = meter_->check().value_or("");
    if (!foreseen_no_power_.empty()) tracker_.note("power is unavailable: " + foreseen_no_power_);
  }

  // The router starts only after them. False if the user stopped the run first.
  bool start_workers() {
    if (fleet_.workers().empty()) return true;
    const Instant since = means_.clock.now();
    fleet_.start(fleet_.workers().size());
    const Watch watch(fleet_, means_.stop);
    for (const launch::Placed& worker : fleet_.workers()) {
      result_.log_path = worker.log_path;
      Readiness readiness =
          readiness_of(worker.url, worker.role->kind == matrix::RoleKind::replica, watch.stop());
      readiness.title = title_of(*worker.role);
      readiness.since = since;
      if (!await(readiness, resolved_.wait_server_timeout_s)) return false;
    }
    result_.log_path = fleet_.all().back().log_path;
    return true;
  }

  bool await_front(const StopFlag& stop) {
    const bool routed = !fleet_.workers().empty();
    Readiness readiness = readiness_of(plan_at(resolved_.levels.front()).target.url, true, stop);
    if (routed) {
      readiness.title = "the router";
      readiness.timeout_key = "wait_router_timeout";
    }
    if (!await(readiness, routed ? resolved_.wait_router_timeout_s : resolved_.wait_server_timeout_s))
      return false;
    tracker_.server_ready();
    return true;
  }

  Readiness readiness_of(const std::string& url, bool generates, const StopFlag& stop) {
    load::Target target = resolved_.plan.target;
    target.url = url;
    const auto probe = [this, target, generates, &stop](Duration timeout) {
      tracker_.waiting_for_server();
      return generates ? load::probe(target, resolved_.plan.workload.endpoint, timeout, stop)
                       : probe_health(target, timeout, stop);
    };
    return {probe, [](Duration length) { std::this_thread::sleep_for(length); }, means_.clock, stop};
  }

  bool await(const Readiness& readiness, std::optional<double> timeout_s) {
    if (wait_until_ready(readiness, timeout_s ? std::optional(from_seconds(*timeout_s)) : std::nullopt))
      return true;
    if (!was_interrupted()) fail_if_server_ended("during start-up");
    return false;
  }

  void measure_points(const StopFlag& stop) {
    std::vector<std::string> invalid;
    for (const PlannedPoint& point : planned_.points) {
      if (point.kept) continue;
      if (was_interrupted()) return;
      fail_if_server_ended("between two points");
      const records::Verdict verdict = measure(point, stop);
      if (verdict.valid) continue;
      if (was_interrupted()) return;
      fail_if_server_ended("during the run");
      invalid.push_back(
          fmt::format("{} ({})", matrix::label_of(*point.level), joined(verdict.reasons, "; ")));
    }
    if (invalid.size() == 1) throw Failure("a point is invalid: " + invalid.front());
    if (!invalid.empty())
      throw Failure(fmt::format("{} points are invalid, first {}", invalid.size(), invalid.front()));
  }

  void drive(const PlannedPoint& point, const load::Plan& plan, records::Sink& kept, const StopFlag& stop) {
    const load::Subject subject{resolved_.name, resolved_.deployment,
                                case_record(resolved_, point, result_.log_path, result_.slurm_job),
                                means_.marks, meter_.get()};
    CaseSink sink(kept, *resolved_.secrets, fleet_);
    load::run(plan, subject, sink, stop, [&](const load::Progress& progress) { tracker_.show(progress); });
  }

  // That no load holds is an answer too, and does not fail the case.
  void run_searches(const StopFlag& stop) {
    const search::Goal& goal = *planned_.goal;
    std::optional<Failure> first_failure;
    for (const PlannedPoint& point : planned_.points) {
      if (point.kept) continue;
      const std::string length = point.level->input ? matrix::label_of(*point.level) + ": " : "";
      std::vector<search::Probe> probes = point.probes;
      bool first = true;
      const auto prober = [&](const search::Step& step, std::uint32_t number) {
        tracker_.begin_probe(fmt::format("{}{}, {}", length, goal.label_of(step.load), name_of(step.role)));
        const bool cold = std::exchange(first, false);
        const load::Plan plan =
            search::plan_of_probe(plan_at(*point.level), goal, probes, step, number, cold);
        search::Probe probe = search::take_probe(probes, step, [&] {
          return means_.keep([&](records::Sink& kept) {
            search::ProbeSink sink(kept, goal, step, number, cold && number > 1);
            drive(point, plan, sink, stop);
          });
        });
        if (probe.point_id) result_.point_ids.push_back(*probe.point_id);
        tracker_.note(length + search::progress_line(goal, probe));
        return probe;
      };
      const search::Outcome outcome = search::run(goal, probes, prober, stop);
      const std::string answer = length + search::headline(goal, probes, outcome);
      if (!outcome.is_answer()) {
        if (was_interrupted()) return;
        fail_if_server_ended("during the search");
        if (!first_failure) first_failure = Failure(answer, search::remedy_for(probes, outcome));
      }
      tracker_.end_search(answer);
    }
    if (first_failure) throw Failure(*first_failure);
  }

  records::Verdict measure(const PlannedPoint& point, const StopFlag& stop) {
    tracker_.begin_point(point);
    const store::StoredPoint stored =
        means_.keep([&](records::Sink& kept) { drive(point, plan_at(*point.level), kept, stop); });
    result_.point_ids.push_back(stored.id);
    tracker_.end_point(stored);
    const std::string no_power = collectors::why_no_power(stored.summary);
    if (!no_power.empty() && foreseen_no_power_.empty() && stored.summary.verdict.valid)
      tracker_.note("power is unavailable: " + no_power);
    return stored.summary.verdict;
  }

  void take_scores() {
    const Scoring scoring{.server = plan_at(resolved_.levels.front()),
                          .run = means_.marks.run,
                          .records_folder = folders_.records,
                          .resume = means_.resume,
                          .control = {[&] { return means_.stop || fleet_.loss({}); },
                                      [&](const load::Progress& progress) { tracker_.show(progress); },
                                      [&](std::string_view text) { tracker_.note(text); }},
                          .keep = [&](const eval::Result& result) {
                            // A dying server's connections close a moment before its end is known.
                            fleet_.loss(std::chrono::seconds(result.evaluation.complete == true ? 0 : 1));
                            fail_if_server_ended("during the run");
                            return means_.keep_score(result);
                          }};
    std::vector<std::string> faults;
    for (const PlannedScore& score : planned_.scores) {
      if (score.kept) continue;
      const auto stored = take_score(planned_, score, scoring);
      if (!stored) {
        if (!was_interrupted()) fail_if_server_ended("during the run");
        return;
      }
      result_.evaluations.push_back(*stored);
      tracker_.note(
          fmt::format("concurrency {}: score {}", score.concurrency, report::four_places(stored->score)));
      for (const std::string& fault : planned_.gate.faults(*stored))
        faults.push_back(fmt::format("at concurrency {} {}", score.concurrency, fault));
    }
    if (!faults.empty())
      throw Failure(joined(faults, "; "), "'wattmark eval show ID --wrong' lists the items");
  }

  void stop_servers() {
    if (fleet_.all().empty()) return;
    tracker_.show("stopping the server");
    attempt([&] { fleet_.stop(); });
    for (const launch::Placed& placed : fleet_.all()) resolved_.secrets->hide_in_file(placed.log_path);
  }

  load::Plan plan_at(const matrix::Level& level) const {
    load::Plan plan = matrix::plan_for(resolved_, level);
    if (!fleet_.all().empty()) plan.target.url = fleet_.all().back().url;
    for (const launch::Placed& worker : fleet_.workers()) plan.own_worker_urls.push_back(worker.url);
    // A router has no engine's metrics of its own.
    if (plan.discover_metrics && !fleet_.workers().empty()) {
      plan.discover_metrics = false;
      for (const launch::Placed& worker : fleet_.workers())
        plan.metrics_urls.push_back(worker.url + "/metrics");
    }
    return plan;
  }

  bool was_interrupted() { return cut_short_ = means_.stop; }

  void fail_if_server_ended(std::string_view when) {
    const auto loss = fleet_.loss({});
    if (!loss) return;
    result_.log_path = loss->log_path;
    throw Failure(fmt::format("{}, {}", when, loss->what));
  }

  void report_failure() {
    result_.status = CaseStatus::failed;
    result_.error = resolved_.secrets->hide(failure_->problem());
    if (!is_benchmark())
      result_.error = fmt::format("in the {} phase, {}", name_of(phase_.kind), result_.error);
    std::string text = Failure(result_.error, failure_->remedy()).what();
    const auto& tail = result_.log_tail = launch::log_tail(result_.log_path, log_tail_lines);
    if (!tail.empty())
      text += fmt::format("\n  the end of {}:\n    {}", result_.log_path, joined(tail, "\n    "));
    tracker_.note(text);
  }

  const PlannedCase& planned_;
  const matrix::Case& resolved_;
  const matrix::Phase& phase_;
  const PhaseFolders& folders_;
  const Means& means_;
  Tracker& tracker_;
  CaseResult& result_;

  Fleet fleet_;
  std::unique_ptr<collectors::PointMeter> meter_;
  std::string foreseen_no_power_;
  std::optional<Failure> failure_;
  bool cut_short_ = false;
};

void run_case(const PlannedCase& planned, const Means& means, CaseResult& result) {
  const matrix::Case& resolved = *planned.resolved;
  std::string folder, first_log;
  try {
    if (!resolved.roles().empty())
      folder = launch::make_log_folder(resolved.log_root, resolved.name, wall_now());
  } catch (const Failure& failure) {
    result.status = CaseStatus::failed;
    result.error = failure.problem();
    return means.tracker.note(failure.what());
  }
  for (const matrix::Phase* phase : planned.phases_left()) {
    result.status = CaseStatus::interrupted;
    if (means.stop) return;
    const bool benchmark = phase->kind == matrix::PhaseKind::benchmark;
    run_phase(planned, *phase, {benchmark ? folder : folder + "/" + name_of(phase->kind), folder}, means,
              result);
    if (result.status != CaseStatus::done) return;
    if (first_log.empty()) first_log = result.log_path;
  }
  result.log_path = first_log;
}

}  // namespace

const char* name_of(CaseStatus status) {
  constexpr std::array names{"done", "failed", "interrupted", "not_started"};
  return names.at(static_cast<std::size_t>(status));
}

CaseResult result_so_far(const PlannedCase& planned) {
  CaseResult result{planned.resolved,
                    planned.phases_left().empty() ? CaseStatus::done : CaseStatus::not_started};
  for (const PlannedPoint& point : planned.points) {
    if (point.kept && !planned.goal) result.point_ids.push_back(*point.kept);
    for (const search::Probe& probe : point.probes) {
      if (probe.point_id) result.point_ids.push_back(*probe.point_id);
    }
  }
  for (const PlannedScore& score : planned.scores) {
    if (score.kept) result.evaluations.push_back(*score.kept);
  }
  return result;
}

std::string kept_note(const PlannedCase& planned) {
  const CaseResult kept = result_so_far(planned);
  std::vector<std::string> parts;
  if (!kept.point_ids.empty() && planned.goal)
    parts.push_back(fmt::format("{} probes", kept.point_ids.size()));
  if (!kept.point_ids.empty() && !planned.goal)
    parts.push_back(fmt::format("{} of {} points", kept.point_ids.size(), planned.points.size()));
  if (!kept.evaluations.empty())
    parts.push_back(fmt::format("{} of {} scores", kept.evaluations.size(), planned.scores.size()));
  return parts.empty() ? "" : fmt::format("keeping {} from the store", joined(parts, " and "));
}

store::StoredPoint keep_in(store::Store& store, const Measure& measure) {
  measure(store);
  return store.point(store.last_point_id()).value();
}

void run_phase(const PlannedCase& planned, const matrix::Phase& phase, const PhaseFolders& folders,
               const Means& means, CaseResult& result) {
  PhaseRun(planned, phase, folders, means, result).run();
}

std::vector<CaseResult> run(const Agenda& agenda, const Means& means, ProgressBoard& board) {
  std::vector<CaseResult> results;
  for (const PlannedCase& planned : agenda) {
    const std::size_t index = results.size();
    CaseResult& result = results.emplace_back(result_so_far(planned));
    means.tracker.begin_case(index, [&, index](const Activity& now) { board.update(index, result, now); });
    if (const std::string note = kept_note(planned); !note.empty()) means.tracker.note(note);
    if (result.status != CaseStatus::done && !means.stop) run_case(planned, means, result);
    board.update(index, result);
  }
  return results;
}

}  // namespace wattmark::sweep
