#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "report/compare/difference.hpp"
#include "report/compare/level_changes.hpp"
#include "report/compare/rules.hpp"

// The commits at which the figures of a history changed their level.
namespace wattmark::report {

struct Shift : LevelChange {
  std::string label;
  const Measure* measure = nullptr;
  Finding finding = Finding::worse;
  bool stands = false;  // It made things worse, and the newest level has not made up for it.
  const Result *first = nullptr, *last_before = nullptr;  // On either side of it.
  // It lies after the one and no later than the other, wherever the noise leaves it.
  const Result *surely_before = nullptr, *surely_after = nullptr;

  // From 0 to 1, so that rates, latencies and scores can be ranked: twice the latency is half the rate.
  double size() const;
};

struct Shifts {
  std::vector<Shift> found;                           // The newest first.
  std::size_t configurations = 0, series = 0;         // Those that were searched.
  std::size_t too_short = 0, of_unknown_machine = 0;  // Configurations that were not.
  std::size_t copies = 0;                             // Results that republish another.
  bool simulated = false;

  std::size_t standing() const;
};

// Over the valid, dated results of official runs. Each run gives a configuration one value, and a copy none.
Shifts find_shifts(ResultList results, const Rules& rules);

json::object to_json(const Shift& shift);
json::object to_json(const Shifts& shifts);
std::string shifts_text(const Shifts& shifts);
std::string shifts_markdown(const Shifts& shifts);

}  // namespace wattmark::report
