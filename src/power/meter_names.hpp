#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

// What the names in a meter's export mean.
namespace wattmark::power {

struct MeterUnit {
  std::string_view name;
  double scale = 1;  // To watts, or for a counter to joules.
  bool counter = false;
};

// "kW", "kwh", "Watts". Mega needs its capital, as "mW" is milli.
std::optional<MeterUnit> meter_unit(std::string_view word);
// From a title such as "Feed A (kW)".
std::optional<MeterUnit> unit_in_title(std::string_view title);

bool names_a_time(std::string_view title);
bool names_a_feed(std::string_view title);
// Real power or energy: not volt-amperes, a peak or a limit.
bool names_a_reading(std::string_view title);

// Of several columns or feeds, those that add up to the load: the totals if there are any, and only names
// that differ in no more than a letter or number. An inlet beside its outlets would count twice, so anything
// else throws InputError, naming `flag`.
std::set<std::string> parts_of_the_load(std::set<std::string> names, const std::string& flag,
                                        const Location& where);

}  // namespace wattmark::power
