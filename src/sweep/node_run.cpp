#include "sweep/node_run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "launch/node.hpp"
#include "launch/shared_file.hpp"
#include "sweep/node_meter.hpp"
#include "sweep/offline.hpp"
#include "sweep/order.hpp"
#include "sweep/result_file.hpp"
#include "sweep/score_keeping.hpp"

namespace wattmark::sweep {
namespace {

Failure changed_since_submission(const std::string& what) {
  return Failure(
      what + " is not on the node what it was when the job was submitted",
      "leave traces and wattmark itself unchanged while jobs wait, on a disk that the nodes share");
}

matrix::Case ordered_case(const Order& order, const matrix::Host& host) {
  std::vector<matrix::Case> cases = order.source.resolve(host);
  if (order.case_index >= cases.size() || !order.is_for(cases[order.case_index]))
    throw changed_since_submission("the matrix");
  return std::move(cases[order.case_index]);
}

// With only the points that were ordered.
Agenda ordered_agenda(const Order& order, const matrix::Case& resolved) {
  Agenda agenda = make_agenda({&resolved, 1});
  std::vector<PlannedPoint>& points = agenda.front().points;
  std::erase_if(points, [&](const PlannedPoint& point) {
    return std::ranges::count(order.point_keys, point.key) == 0;
  });
  if (points.size() != order.point_keys.size()) throw changed_since_submission("the case or its trace");
  for (PlannedPoint& point : points) {
    if (const json::value* probes = order.probes.if_contains(point.key))
      point.probes = search::probes_from(*probes);
  }
  return agenda;
}

// In the benchmark phase too, so that a node which cannot take the scores is found out before any server
// starts.
void plan_ordered_scores(const Order& order, PlannedCase& planned) {
  if (order.score_keys.empty()) return;
  plan_accuracy(planned, Downloads::allowed);
  std::erase_if(planned.scores, [&](const PlannedScore& score) {
    return std::ranges::count(order.score_keys, score.key) == 0;
  });
  if (planned.scores.size() != order.score_keys.size()) throw changed_since_submission("the accuracy data");
}

const matrix::Phase& phase_named(const matrix::Case& resolved, const std::string& name) {
  for (const matrix::Phase& phase : resolved.phases) {
    if (name == name_of(phase.kind)) return phase;
  }
  throw InputError(fmt::format("the case has no phase '{}'", printable(name)), "run the job's own job.sh");
}

}  // namespace

bool run_on_node(const std::string& job_folder, const std::string& phase_name, const StopFlag& stop) {
  const matrix::Host host = matrix::this_host();
  launch::NodeFacts facts = launch::facts_of_this_node(host);
  const auto order = read_order(job_folder);
  if (!order) {
    throw Failure(fmt::format("{} cannot read {}", facts.name, printable(order_path(job_folder))),
                  "unless the job was given up, put 'runner.log_root' on a disk that the nodes share");
  }
  if (order->source.offline) go_offline();
  matrix::Case resolved = ordered_case(*order, host);
  const matrix::Phase& phase = phase_named(resolved, phase_name);
  facts.job_folder = job_folder;
  facts.phase = phase.kind;
  facts.offline = order->source.offline;

  CaseResult result{.resolved = &resolved, .slurm_job = host.variable("SLURM_JOB_ID")};
  const std::string records = records_folder_of(job_folder, result.slurm_job);
  const PhaseFolders folders{fmt::format("{}/logs/{}", records, phase_name), records};
  const std::string power_folder = records + "/ranks/power";
  report::LiveView notes(stdout), progress(stderr);
  launch::Node node(resolved, host, facts, records, stop);
  if (facts.rank > 0) {
    for (const std::string& obstacle :
         resolved.deployment.simulated ? std::vector<std::string>() : node.obstacles())
      notes.note(fmt::format("{}: warning: {}", printable(resolved.name), obstacle));
    const bool metered = phase.kind == matrix::PhaseKind::benchmark && records_power(resolved);
    node.serve(phase.roles, folders.logs, [&](std::span<const launch::Placed> servers) {
      return metered ? meter_attendant(resolved, servers, power_folder, facts.rank, facts.name) : nullptr;
    });
    return true;
  }

  Agenda agenda =
      phase.kind == matrix::PhaseKind::benchmark ? ordered_agenda(*order, resolved) : Agenda{{&resolved}};
  plan_ordered_scores(*order, agenda.front());
  resolved.secrets = launch::with_passed_secrets(resolved, host);
  Tracker tracker(agenda, progress, notes);
  ActivityFile activity_file(records);
  tracker.begin_case(0, [&](const Activity& now) { activity_file.set(now); });
  const Keeper keep = [&](const Measure& measure) { return keep_in_result_file(records, measure); };
  const ScoreKeeper keep_taken = [&](const eval::Result& taken) {
    return keep_in_score_file(records, taken);
  };
  load::Marks marks{.tags = order->tags};
  records::from_json(order->run, marks.run);
  run_phase(agenda.front(), phase, folders,
            {node, keep, tracker, stop, marks, keep_taken, order->resume,
             job_meter(power_folder, facts.name, stop)},
            result);
  launch::publish(
      phase_outcome_path(records, phase.kind),
      json::object{{"status", name_of(result.status)}, {"error", result.error}, {"log", result.log_path}});
  return result.status == CaseStatus::done;
}

}  // namespace wattmark::sweep
