#include "sweep/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "launch/log.hpp"
#include "sweep/case_sink.hpp"
#include "sweep/readiness.hpp"
#include "sweep/tracker.hpp"
#include "sweep/watch.hpp"

namespace wattmark::sweep {
namespace {

constexpr std::size_t log_tail_lines = 12;

class CaseRun {
 public:
  CaseRun(const PlannedCase& planned, const Means& means, Tracker& tracker, CaseResult& result)
      : planned_(planned), resolved_(*planned.resolved), means_(means), tracker_(tracker), result_(result) {}

  void run() {
    attempt([&] {
      start_server();
      const Watch watch(server_.get(), means_.stop);
      if (await_server(watch.stop())) measure_points(watch.stop());
    });
    attempt([&] { stop_server(); });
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

  void start_server() {
    if (resolved_.roles.empty()) return;
    if (!resolved_.deployment.simulated) {
      for (const std::string& obstacle : means_.launcher.obstacles()) tracker_.note("warning: " + obstacle);
    }
    const matrix::Role& role = resolved_.roles.front();
    result_.log_path =
        launch::make_log_folder(resolved_.log_root, resolved_.name, wall_now()) + "/" + role.name + ".log";
    server_ = means_.launcher.start(role, result_.log_path);
    tracker_.note(fmt::format("starting {} at {}, logging to {}", role.shown.argv.front(), server_->url(),
                              result_.log_path));
  }

  bool await_server(const StopFlag& stop) {
    const load::Plan plan = plan_at(resolved_.levels.front());
    const auto probe = [&](Duration timeout) {
      tracker_.waiting_for_server();
      return load::probe(plan.target, plan.workload.endpoint, timeout, stop);
    };
    const auto pause = [](Duration length) { std::this_thread::sleep_for(length); };
    const auto timeout_s = resolved_.wait_server_timeout_s;
    if (wait_until_ready({probe, pause, means_.clock, stop},
                         timeout_s ? std::optional(from_seconds(*timeout_s)) : std::nullopt)) {
      tracker_.server_ready();
      return true;
    }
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

  records::Verdict measure(const PlannedPoint& point, const StopFlag& stop) {
    tracker_.begin_point(point);
    CaseSink sink(means_.store, *resolved_.secrets, server_.get());
    const load::Subject subject{resolved_.name, resolved_.deployment,
                                case_record(resolved_, point, result_.log_path)};
    load::run(plan_at(*point.level), subject, sink, stop,
              [&](const load::Progress& progress) { tracker_.show(progress); });
    const store::StoredPoint stored = means_.store.point(means_.store.last_point_id()).value();
    result_.point_ids.push_back(stored.id);
    tracker_.end_point(stored);
    return stored.summary.verdict;
  }

  void stop_server() {
    if (!server_) return;
    tracker_.show("stopping the server");
    server_->stop();
    resolved_.secrets->hide_in_file(result_.log_path);
  }

  load::Plan plan_at(const matrix::Level& level) const {
    load::Plan plan = matrix::plan_for(resolved_, level);
    if (server_) plan.target.url = server_->url();
    return plan;
  }

  bool was_interrupted() { return cut_short_ = means_.stop; }

  void fail_if_server_ended(std::string_view when) const {
    const auto ending = server_ ? server_->ending({}) : std::nullopt;
    if (!ending) return;
    throw Failure(fmt::format("{}, the server {}", when, *ending));
  }

  void report_failure() {
    result_.status = CaseStatus::failed;
    result_.error = resolved_.secrets->hide(failure_->problem());
    std::string text = Failure(result_.error, failure_->remedy()).what();
    const auto tail = launch::log_tail(result_.log_path, log_tail_lines);
    if (!tail.empty())
      text += fmt::format("\n  the end of {}:\n    {}", result_.log_path, joined(tail, "\n    "));
    tracker_.note(text);
  }

  const PlannedCase& planned_;
  const matrix::Case& resolved_;
  const Means& means_;
  Tracker& tracker_;
  CaseResult& result_;

  std::unique_ptr<launch::Server> server_;
  std::optional<Failure> failure_;
  bool cut_short_ = false;
};

}  // namespace

std::vector<CaseResult> run(const Agenda& agenda, const Means& means) {
  Tracker tracker(agenda, means.view, means.clock);
  std::vector<CaseResult> results;
  for (const PlannedCase& planned : agenda) {
    tracker.begin_case(results.size());
    CaseResult& result = results.emplace_back(CaseResult{planned.resolved});
    for (const PlannedPoint& point : planned.points) {
      if (point.kept) result.point_ids.push_back(*point.kept);
    }
    if (!result.point_ids.empty()) {
      tracker.note(fmt::format("keeping {} of {} points from the store", result.point_ids.size(),
                               planned.points.size()));
    }
    if (result.point_ids.size() == planned.points.size()) {
      result.status = CaseStatus::done;
    } else if (!means.stop) {
      CaseRun(planned, means, tracker, result).run();
    }
  }
  means.view.clear();
  return results;
}

}  // namespace wattmark::sweep
