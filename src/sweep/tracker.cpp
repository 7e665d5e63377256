#include "sweep/tracker.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "report/table.hpp"

namespace wattmark::sweep {

Tracker::Tracker(const Agenda& agenda, report::LiveView& view, report::LiveView& notes, const Clock& clock)
    : agenda_(agenda), view_(view), notes_(notes), clock_(clock) {
  for (const PlannedCase& planned : agenda) {
    first_point_of_case_.push_back(points_);
    for (const PlannedPoint& point : planned.points) {
      if (!point.kept) time_left_.add_point(point.effort, points_++ == first_point_of_case_.back());
      if (!point.kept && planned.goal) last_search_ = points_;
    }
  }
}

void Tracker::begin_case(std::size_t index, std::function<void(const Activity&)> onlooker) {
  onlooker_ = std::move(onlooker);
  label_.clear();
  case_ = index;
  point_ = first_point_of_case_[index];
}

void Tracker::begin_phase(matrix::PhaseKind phase) {
  phase_ = phase;
  step_began_ = clock_.now();
  tell("starting", time_left());
}

void Tracker::waiting_for_server() {
  view_.show(load::Progress{.phase = "waiting for the server:", .elapsed = clock_.now() - step_began_},
             heading({}, time_left()));
}

void Tracker::server_ready() {
  const Duration took = clock_.now() - step_began_;
  time_left_.server_started(took);
  note("ready after " + brief(took));
}

void Tracker::begin_point(const PlannedPoint& point) {
  label_ = matrix::label_of(*point.level);
  step_began_ = clock_.now();
  tell("preparing", time_left());
}

void Tracker::begin_probe(std::string label) {
  label_ = std::move(label);
  step_began_ = clock_.now();
  tell("preparing", std::nullopt);
}

void Tracker::end_search(std::string_view result) {
  note(result);
  ++point_;
  label_.clear();
}

void Tracker::show(const load::Progress& progress) {
  const Duration elapsed = clock_.now() - step_began_;
  std::optional<Duration> projected;
  if (progress.phase == "measuring" && progress.share_done >= 0.1) {
    projected = elapsed + from_seconds(to_seconds(progress.elapsed) * (1 / *progress.share_done - 1));
  }
  const std::optional<Duration> left = time_left(elapsed, projected);
  view_.show(progress, heading(label_, left));
  tell(progress.phase, left, progress.share_done);
}

void Tracker::end_point(const records::Point& point) {
  const records::Summary& summary = point.summary;
  if (summary.verdict.valid) {
    time_left_.point_finished(point_, clock_.now() - step_began_);
    const std::string power = summary.power && summary.power->joules_per_output_token
                                  ? fmt::format(", {} W per GPU, {} J per output token",
                                                report::figure_text(summary.power->avg_power_w),
                                                report::figure_text(summary.power->joules_per_output_token))
                                  : "";
    note(fmt::format("{}: {} output tokens/s, {} per user{}", label_,
                     report::figure_text(summary.output_tokens_per_s),
                     report::figure_text(summary.interactivity_tokens_per_s), power));
  } else {
    note(fmt::format("{}: invalid: {}", label_, joined(summary.verdict.reasons, "; ")));
  }
  ++point_;
  label_.clear();
}

void Tracker::note(std::string_view text) {
  const matrix::Case& resolved = *agenda_[case_].resolved;
  notes_.note(resolved.secrets->hide(fmt::format("{}: {}", printable(resolved.name), text)));
}

void Tracker::show(std::string_view activity) {
  view_.show(activity, printable(agenda_[case_].resolved->name));
  tell(activity, std::nullopt);
}

std::optional<Duration> Tracker::time_left(Duration elapsed, std::optional<Duration> projected) const {
  return point_ < last_search_ ? std::nullopt : time_left_.estimate(point_, elapsed, projected);
}

void Tracker::tell(std::string_view step, std::optional<Duration> left,
                   std::optional<double> share_done) const {
  Activity activity{std::string(step), name_of(phase_)};
  activity.share_done = share_done;
  if (phase_ == matrix::PhaseKind::benchmark) {
    activity.level = label_;
    if (left) activity.time_left_s = to_seconds(*left);
  }
  onlooker_(activity);
}

std::string Tracker::heading(std::string_view label, std::optional<Duration> left) const {
  if (phase_ != matrix::PhaseKind::benchmark)
    return fmt::format("{}, {} phase", printable(agenda_[case_].resolved->name), name_of(phase_));
  return fmt::format("point {} of {}{}: {}{}{}", point_ + 1, points_,
                     left ? ", about " + brief(*left) + " left in all" : "",
                     printable(agenda_[case_].resolved->name), label.empty() ? "" : ", ", label);
}

}  // namespace wattmark::sweep
