#include "telemetry/log_values.hpp"

#include <array>
#include <cmath>
#include <cstdint>
#include <string>

#include "base/text.hpp"
#include "telemetry/sample.hpp"

namespace wattmark::telemetry {
namespace {

// As nvidia-smi writes them.
constexpr std::array<std::string_view, slot::count> usual_suffixes = {" W", " C", " MHz", " MHz",
                                                                      " %", " %", " J"};

struct KnownUnit {
  std::string_view quantity, name;
  double scale;
};
constexpr std::array<KnownUnit, 20> known_units = {{
    {" W", "w", 1},       {" W", "watt", 1},  {" W", "watts", 1}, {" W", "mw", 1e-3},   {" W", "uw", 1e-6},
    {" W", "µw", 1e-6},   {" W", "kw", 1e3},  {" C", "c", 1},     {" C", "°c", 1},      {" MHz", "mhz", 1},
    {" MHz", "ghz", 1e3}, {" %", "%", 1},     {" %", "pct", 1},   {" %", "percent", 1}, {" J", "j", 1},
    {" J", "mj", 1e-3},   {" J", "uj", 1e-6}, {" J", "kj", 1e3},  {" J", "wh", 3.6e3},  {" J", "kwh", 3.6e6},
}};

// With at most 15 digits both sides of the division are exact, so the quotient is correctly rounded.
constexpr std::array<double, 16> powers_of_ten = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

double parse_unusual_reading(std::string_view cell, std::size_t reading, double column_scale,
                             csv::DecimalMark mark) {
  if (cell.size() > 400) return no_reading;  // Longer than any double written out.
  cell = trimmed(cell);
  const std::string_view number = without_unit(cell), unit = trimmed(cell.substr(number.size()));
  const auto scale = unit.empty() ? column_scale : unit_scale(reading, unit);
  const auto value = scale && !number.empty() ? csv::parse_number(number, mark) : std::nullopt;
  return value && std::isfinite(*value * *scale) ? *value * *scale + 0.0 : no_reading;  // The sum makes -0 0.
}

}  // namespace

std::optional<double> unit_scale(std::size_t reading, std::string_view unit) {
  for (const KnownUnit& known : known_units) {
    if (known.quantity == usual_suffixes[reading] && equal_ignoring_case(known.name, unit))
      return known.scale;
  }
  return std::nullopt;
}

std::string_view without_unit(std::string_view cell) {
  return cell.substr(0, cell.find_last_of("0123456789") + 1);
}

double parse_reading(std::string_view cell, std::size_t reading, double column_scale, csv::DecimalMark mark) {
  const char* at = cell.data();
  const char* const end = at + cell.size();
  std::uint64_t mantissa = 0;
  const auto take_digits = [&] {
    const char* const first = at;
    for (; at != end && *at >= '0' && *at <= '9'; ++at)
      mantissa = mantissa * 10 + static_cast<unsigned>(*at - '0');
    return static_cast<std::size_t>(at - first);
  };
  const std::size_t whole = take_digits();
  std::size_t decimals = 0;
  if (at != end && *at == (mark == csv::DecimalMark::comma ? ',' : '.')) {
    ++at;
    decimals = take_digits();
  }
  if (whole == 0 && (cell.empty() || cell == "N/A")) return no_reading;
  if (whole > 0 && whole + decimals < powers_of_ten.size()) {
    const double value = static_cast<double>(mantissa) / powers_of_ten[decimals];
    if (at == end) return value * column_scale;
    if (std::string_view(at, end) == usual_suffixes[reading]) return value;
  }
  return parse_unusual_reading(cell, reading, column_scale, mark);
}

}  // namespace wattmark::telemetry
