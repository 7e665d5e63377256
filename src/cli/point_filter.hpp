#pragma once

#include <fmt/core.h>

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "planning/selection.hpp"
#include "report/report.hpp"
#include "store/location.hpp"
#include "store/store.hpp"

// The flags that choose stored points.
namespace wattmark::cli {

// Of a report::Filter or a planning::Selection.
template <class Names>
void add_name_filters(Command& command, Names& names) {
  command.texts("--model", names.models, "GLOB", "Only this model");
  command.texts("--case", names.cases, "GLOB", "Only this case of a matrix");
  command.texts("--hardware", names.hardware, "GLOB", "Only this hardware");
  command.texts("--engine", names.engines, "GLOB", "Only this engine");
}

inline void add_time_filters(Command& command, std::vector<std::string>& runs, const std::string& run_help,
                             const std::string& date_help, std::function<void(WallTime)> take_day) {
  command.texts("--run", runs, "ID", run_help);
  command.option(
      "--date", "YYYY-MM-DD", date_help,
      [take_day = std::move(take_day)](const std::string& text) { take_day(planning::parse_day(text)); });
}

inline void add_point_filter(Command& command, report::Filter& filter) {
  command.option("--point", "N,...", "Only these points", [&filter](const std::string& list) {
    for (const std::string_view word : split(list, ',')) {
      const auto id = parse_integer(trimmed(word));
      if (!id) {
        throw InputError(fmt::format("--point cannot be '{}'", printable(list, 40)),
                         "give numbers from the report's first column, such as 3 or 3,4");
      }
      filter.ids.push_back(*id);
    }
  });
  add_name_filters(command, filter);
  add_time_filters(command, filter.runs, "Only this run", "Only what was there by the end of this UTC day",
                   [&filter](WallTime day) { filter.date = day; });
  command.flag("--valid", filter.valid_only, "Leave out invalid points");
  command.flag("--latest", filter.latest_only,
               "Leave out points that a repeat or a newer run has superseded");
}

inline void require_points(const store::Store& store, const std::string& location,
                           const report::Filter& filter) {
  for (const store::PointId id : filter.ids) {
    if (store.point(id)) continue;
    throw InputError({store::display_location(location)}, fmt::format("there is no finished point {}", id),
                     "`wattmark report` lists them");
  }
}

}  // namespace wattmark::cli
