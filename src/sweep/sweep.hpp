#pragma once

#include <string>
#include <vector>

#include "base/interrupt.hpp"
#include "launch/launcher.hpp"
#include "report/live_view.hpp"
#include "store/store.hpp"
#include "sweep/agenda.hpp"

namespace wattmark::sweep {

enum class CaseStatus { done, failed, interrupted, not_started };

struct CaseResult {
  const matrix::Case* resolved = nullptr;
  CaseStatus status = CaseStatus::not_started;
  std::string error;                      // Why it failed.
  std::string log_path;                   // Of the server that failed, else of the one that took requests.
  std::vector<store::PointId> point_ids;  // Kept ones too.
};

struct Means {
  launch::Launcher& launcher;
  store::Store& store;
  report::LiveView& view;
  const StopFlag& stop;
  const Clock& clock = steady_clock();
};

// For each case in turn: starts its servers, waits until they generate, measures and stores each point, and
// stops them. A case fails if a server does or a point is invalid, and the next one runs all the same.
std::vector<CaseResult> run(const Agenda& agenda, const Means& means);

}  // namespace wattmark::sweep
