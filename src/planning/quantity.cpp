#include "planning/quantity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wattmark::planning {
namespace {

constexpr double most_amount = 1e12, most_budget_w = 1e12;

class Quantity {
 public:
  Quantity(std::string_view name, std::string_view given) : name_(name), given_(given) {
    const std::string_view text = trimmed(given);
    const std::size_t last_digit = text.find_last_of("0123456789");
    const std::size_t end = last_digit == std::string_view::npos ? 0 : last_digit + 1;
    digits_ = text.substr(0, end);
    suffix_ = trimmed(text.substr(end));
  }

  std::string_view digits() const { return digits_; }
  std::string_view suffix() const { return suffix_; }

  [[noreturn]] void refuse(const std::string& remedy) const {
    throw InputError(fmt::format("{} cannot be '{}'", name_, printable(given_, 40)), printable(remedy));
  }

  // Empty if the suffix is none of these, or the rest no number.
  std::optional<double> scaled(std::initializer_list<std::pair<std::string_view, int>> exponents) const {
    const std::string plain = without_separators();
    const std::optional<double> number = parse_double(plain);
    for (const auto& [word, exponent] : exponents) {
      if (!number || !equal_ignoring_case(word, suffix_)) continue;
      // As one decimal number, 1.1M is exactly 1100000.
      return parse_double(fmt::format("{}e{}", plain, exponent)).value_or(*number * std::pow(10.0, exponent));
    }
    return std::nullopt;
  }

 private:
  std::string without_separators() const {
    std::string plain(digits_);
    const std::size_t mark = plain.find_first_of(",_ ");
    if (mark == std::string::npos) return plain;
    const char separator = plain[mark];
    const auto groups = split(digits_.substr(0, digits_.find('.')), separator);
    const bool in_threes = groups.size() > 1 && !groups.front().empty() && groups.front().size() <= 3 &&
                           std::all_of(groups.begin() + 1, groups.end(),
                                       [](std::string_view group) { return group.size() == 3; });
    const bool may_be_decimal =
        separator == ',' && groups.size() == 2 && plain.find('.') == std::string::npos;
    if (may_be_decimal) refuse("one comma may mark thousands or decimals: leave it out, or write a point");
    if (in_threes) std::erase(plain, separator);
    return plain;
  }

  std::string_view name_, given_, digits_, suffix_;
};

}  // namespace

double parse_amount(std::string_view name, std::string_view given) {
  const Quantity quantity(name, given);
  if (quantity.suffix() == "m")
    quantity.refuse(fmt::format("m may be milli or million: write {}M for millions", quantity.digits()));
  const auto amount = quantity.scaled({{"", 0}, {"k", 3}, {"M", 6}, {"G", 9}, {"B", 9}});
  if (!(amount > 0.0 && amount <= most_amount))
    quantity.refuse("give a number above 0 and up to 1000G, such as 800, 50k or 2M");
  return *amount;
}

double parse_power_w(std::string_view name, std::string_view given) {
  const Quantity quantity(name, given);
  const std::string unit = lowered(quantity.suffix());
  // No site is planned in milliwatts, so "mw" is mega. Only who writes "mW" has said otherwise.
  if (quantity.suffix() == "mW")
    quantity.refuse(fmt::format("mW is milliwatts: write {}MW for megawatts", quantity.digits()));
  if (unit.ends_with("va"))
    quantity.refuse("that is apparent power: multiply it by the power factor, and give watts");
  if (unit.ends_with("wh")) quantity.refuse("that is energy: give power, in W, kW, MW or GW");
  if (unit.empty() && parse_double(quantity.digits()) > 0.0)
    quantity.refuse(fmt::format("add its unit: {0}W, {0}kW, {0}MW or {0}GW", quantity.digits()));
  const auto watts = quantity.scaled({{"W", 0}, {"kW", 3}, {"MW", 6}, {"GW", 9}});
  if (!(watts >= 1.0 && watts <= most_budget_w))
    quantity.refuse("give 1 W to 1000 GW with its unit, such as 750kW or 2MW");
  return *watts;
}

std::string power_label(double watts) {
  for (const auto& [scale, unit] : {std::pair(1e9, "GW"), std::pair(1e6, "MW"), std::pair(1e3, "kW")}) {
    if (watts >= scale) return fmt::format("{:.10g} {}", watts / scale, unit);
  }
  return fmt::format("{:.10g} W", watts);
}

}  // namespace wattmark::planning
