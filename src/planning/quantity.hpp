#pragma once

#include <string>
#include <string_view>

// Amounts as people write them. A spelling with two readings is refused, since either could be off a
// thousandfold. `name` is the flag or parameter. Both throw InputError.
namespace wattmark::planning {

// "2M", "50k", "1.5e6", "2,000,000"
double parse_amount(std::string_view name, std::string_view given);
// In watts, from "2MW", "750 kW" or "1GW". It needs its unit.
double parse_power_w(std::string_view name, std::string_view given);

// "2 MW", "134.64 kW"
std::string power_label(double watts);

}  // namespace wattmark::planning
