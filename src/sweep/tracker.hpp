#pragma once

#include <functional>
#include <string>

#include "report/live_view.hpp"
#include "sweep/activity.hpp"
#include "sweep/agenda.hpp"
#include "sweep/time_left.hpp"

namespace wattmark::sweep {

// Tells the user where the sweep is and how long it has left.
class Tracker {
 public:
  // `notes` takes the lines that stay, and may be `view` itself.
  Tracker(const Agenda& agenda, report::LiveView& view, report::LiveView& notes,
          const Clock& clock = steady_clock());

  // `onlooker` is told what the case is doing, until the next begins.
  void begin_case(std::size_t index, std::function<void(const Activity&)> onlooker);
  void begin_phase(matrix::PhaseKind phase);
  void waiting_for_server();
  void server_ready();
  void begin_point(const PlannedPoint& point);
  // Of a search, which counts as one point.
  void begin_probe(std::string label);
  void end_search(std::string_view result);
  void show(const load::Progress& progress);
  void end_point(const records::Point& point);
  // A line that stays, after the case's name.
  void note(std::string_view text);
  void show(std::string_view activity);

 private:
  std::optional<Duration> time_left(Duration elapsed = {}, std::optional<Duration> projected = {}) const;
  void tell(std::string_view step, std::optional<Duration> left, std::optional<double> share_done = {}) const;
  std::string heading(std::string_view label, std::optional<Duration> left) const;

  const Agenda& agenda_;
  report::LiveView& view_;
  report::LiveView& notes_;
  const Clock& clock_;
  TimeLeft time_left_;
  std::vector<std::size_t> first_point_of_case_;
  std::size_t points_ = 0;
  std::size_t last_search_ = 0;  // The point after it. Until then nobody can tell the time left.

  std::size_t case_ = 0, point_ = 0;
  matrix::PhaseKind phase_ = matrix::PhaseKind::benchmark;
  std::function<void(const Activity&)> onlooker_;
  std::string label_;
  Instant step_began_;
};

}  // namespace wattmark::sweep
