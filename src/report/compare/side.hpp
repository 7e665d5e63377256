#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/compare/result_set.hpp"
#include "report/compare/rules.hpp"

// Which results a user's words name.
namespace wattmark::report {

struct Side {
  std::string name;
  ResultList results;
  std::vector<FailedCase> failed_cases;
  std::vector<std::string> notes;
  bool rolling = false;       // It is the runs before the other side.
  bool without_past = false;  // It is rolling, and nothing at all came before.
  std::size_t copies = 0;     // Results that were set aside, since their measurement is counted already.
};

// The results that terms such as "run:7,case:small" name; with no terms, all. Terms of one kind widen the
// choice, and different kinds narrow it. A term without its kind is taken for whichever it fits. Throws
// InputError.
Side named_results(const ResultSet& set, std::string_view terms);

// The same, as one side of a comparison: of each configuration, the results that repeat its newest.
Side named_side(const ResultSet& set, std::string_view terms);

// Whether they start with "last:".
bool is_rolling(std::string_view terms);
// "last:7", or "last:7,branch:main": for each of the candidate's configurations its valid results in that
// many earlier official runs. Configurations that most of those runs have are in it too, so that their loss
// shows.
Side rolling_baseline(const ResultSet& set, std::string_view terms, const Side& candidate,
                      const Rules& rules);

}  // namespace wattmark::report
