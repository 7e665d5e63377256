#pragma once

#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "report/compare/result.hpp"

namespace wattmark::report {

// What a comparison judges, and how strictly.
struct Rules {
  std::vector<const Measure*> metrics;  // In place of the usual ones. The first is the main one.
  std::vector<const Measure*> added;    // Beside them.
  std::map<const Measure*, double> tolerances;
  double false_alarms_pct = 5;  // The chance that equal systems are called worse, over all pairs and figures.
  double noise_pct = 2;         // Of throughput from run to run, where the results are too few to show it.
  bool same_hardware = false;   // Imported points that record no hardware are all of one machine.

  // "ttft_ms.p99,score". Each throws InputError.
  void judge_only(std::string_view keys);
  // "5%" for all that change in percent; "ttft_ms=20%" for all its statistics; "ttft_ms.p99=20%" or
  // "score=0.02" for one figure, which is then judged.
  void set_tolerances(std::string_view given);

  double tolerance_of(const Measure& measure) const;
  bool names(const Measure& measure) const;
  // Those to judge results like `sample` by, the main one first.
  std::vector<const Measure*> judged(const Result& sample, bool per_gpu,
                                     const std::function<bool(const Measure&)>& is_there) const;
};

}  // namespace wattmark::report
