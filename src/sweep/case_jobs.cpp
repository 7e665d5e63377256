#include "sweep/case_jobs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/folder.hpp"
#include "base/text.hpp"
#include "launch/log.hpp"
#include "launch/node.hpp"
#include "launch/shared_file.hpp"
#include "sweep/result_file.hpp"
#include "sweep/score_keeping.hpp"

namespace wattmark::sweep {
namespace {

// The nodes do this as they stop each server, unless they are killed first.
void hide_in_job_logs(const matrix::Secrets& secrets, const std::string& records_folder) {
  for (const std::string& phase : names_if_any(records_folder + "/logs")) {
    const std::string folder = fmt::format("{}/logs/{}/", records_folder, phase);
    for (const std::string& name : names_if_any(folder)) secrets.hide_in_file(folder + name);
  }
}

}  // namespace

void CaseJobs::note(std::string_view text) const {
  view_.note(
      planned_.resolved->secrets->hide(fmt::format("{}: {}", printable(planned_.resolved->name), text)));
}

bool CaseJobs::gather(Job& job, store::Store& store, std::span<const store::StoredPoint> stored) {
  const std::string notes = job.new_notes();
  if (!notes.empty()) view_.note(notes);
  const std::vector<std::string> files = job.new_result_files();
  for (const std::string& file : files) {
    try {
      const store::StoredPoint point = collect(file, store, stored);
      const auto planned = std::ranges::find(planned_.points, point_key_of(point), &PlannedPoint::key);
      if (planned == planned_.points.end() || planned->kept) continue;
      if (planned_.goal) {
        add_probe(*planned_.goal, point, *planned);
        if (std::ranges::count(result_.point_ids, point.id) == 0) result_.point_ids.push_back(point.id);
        continue;
      }
      // An old job's invalid point is about to be measured again.
      if (point.summary.verdict.valid || !job.state().empty() || !job.adopted())
        result_.point_ids.push_back(point.id);
      if (point.summary.verdict.valid) planned->kept = point.id;
    } catch (const InputError& error) {
      note(fmt::format("warning: passing over {}: {}", printable(file), error.problem()));
    }
  }
  if (planned_.resolved->accuracy) gather_scores(job, store);
  return !notes.empty() || !files.empty();
}

void CaseJobs::gather_scores(const Job& job, store::Store& store) {
  for (const std::string& file : score_files(job.records_folder())) {
    if (!score_files_read_.insert(file).second) continue;
    try {
      const store::StoredEvaluation stored = keep_score(store, read_score_file(file));
      const auto planned = std::ranges::find(planned_.scores, eval::key_of(stored), &PlannedScore::key);
      if (planned == planned_.scores.end() || planned->kept) continue;
      if (planned_.gate.faults(stored).empty()) planned->kept = stored;
      if (planned->kept || !job.state().empty() || !job.adopted()) result_.evaluations.push_back(stored);
    } catch (const InputError& error) {
      note(fmt::format("warning: passing over {}: {}", printable(file), error.problem()));
    }
  }
}

bool CaseJobs::is_covered_by(const Job& job) const {
  const auto covers = [](const std::vector<std::string>& keys, const auto& wanted) {
    return std::ranges::all_of(
        wanted, [&](const auto& one) { return one.kept || std::ranges::count(keys, one.key) > 0; });
  };
  return covers(job.order().point_keys, planned_.points) && covers(job.order().score_keys, planned_.scores);
}

void CaseJobs::close(const Job& job, bool interrupted) {
  const matrix::Case& resolved = *planned_.resolved;
  hide_in_job_logs(*launch::with_passed_secrets(resolved, host_), job.records_folder());
  withdraw_order(job.folder());
  result_.slurm_job = job.id();
  result_.log_path = job.folder();

  const Job::Ending& ending = job.ending().value();
  const bool whole = planned_.phases_left().empty();
  // What went wrong before this run began is what --resume is there to run again.
  const bool earlier = job.adopted() && (job.state().empty() || ending.succeeded || !is_covered_by(job));
  if (whole && (ending.succeeded || earlier)) {
    result_.status = CaseStatus::done;
  } else if (interrupted) {
    result_.status = CaseStatus::interrupted;
  } else if (earlier) {
    note(ending.text + "; what it left undone runs next");
  } else {
    judge(job);
  }
}

void CaseJobs::judge(const Job& job) {
  const Job::Ending& ending = job.ending().value();
  // When Slurm ends a job, the servers' deaths are only its effect.
  for (const matrix::Phase& phase : planned_.resolved->phases) {
    const auto outcome = launch::published(phase_outcome_path(job.records_folder(), phase.kind));
    if (ending.state != "FAILED" || !outcome || string_member(*outcome, "status") != "failed") continue;
    result_.status = CaseStatus::failed;
    result_.error = string_member(*outcome, "error").value_or(ending.text);
    if (const auto log = string_member(*outcome, "log"); log && !log->empty()) result_.log_path = *log;
    keep_log_tail(result_.log_path);
    return note(ending.text);
  }
  std::string remedy;
  if (ending.state == "TIMEOUT") remedy = "raise 'runner.time_limit'";
  if (ending.state == "FAILED" && ::access(job.error_log().c_str(), F_OK) != 0)
    remedy = "it wrote no log; put 'runner.log_root' on a disk that the nodes share";
  fail(
      Failure(ending.succeeded ? ending.text + ", but not all of its results arrived" : ending.text, remedy));
  keep_log_tail(job.error_log());
  const std::vector<std::string>& tail = result_.log_tail;
  if (!tail.empty()) note(fmt::format("the end of {}:\n    {}", job.error_log(), joined(tail, "\n    ")));
}

void CaseJobs::keep_log_tail(const std::string& path) {
  const auto secrets = launch::with_passed_secrets(*planned_.resolved, host_);
  result_.log_tail = launch::log_tail(path, log_tail_lines);
  for (std::string& line : result_.log_tail) line = secrets->hide(line);
}

void CaseJobs::abandon(const Job& job) {
  result_.status = CaseStatus::interrupted;
  result_.slurm_job = job.id();
  result_.log_path = job.folder();
  note(fmt::format(
      "warning: its job may still be alive; end it with `scancel --name={}`, or adopt it with --resume",
      job.name()));
}

void CaseJobs::fail(const Failure& failure) {
  result_.status = CaseStatus::failed;
  result_.error = planned_.resolved->secrets->hide(failure.problem());
  note(failure.what());
}

}  // namespace wattmark::sweep
