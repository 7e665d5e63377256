// The limits of --slo.
#include <cmath>

#include "base/text.hpp"
#include "report/slo.hpp"
#include "target.hpp"

namespace wattmark::fuzz {
namespace {

json::value point_with(const std::string& figure, double value) {
  const std::size_t dot = figure.find('.');
  json::object point;
  if (dot == std::string::npos) {
    point[figure] = value;
  } else {
    point[figure.substr(0, dot)].emplace_object()[figure.substr(dot + 1)] = value;
  }
  return point;
}

void check_limit(const report::Slo& slo) {
  require(std::isfinite(slo.limit), "a limit is a number");
  const std::vector<report::Slo> again = report::parse_slos(slo.text());
  require(again.size() == 1 && again[0].figure == slo.figure && again[0].limit == slo.limit &&
              again[0].at_most == slo.at_most && again[0].inclusive == slo.inclusive,
          "a limit reads back from its text");
  if (slo.figure.ends_with("_share")) return;  // Worked out from several figures.
  const auto holds = [&](double value) { return slo.holds(point_with(slo.figure, value)); };
  require(holds(slo.limit) == slo.inclusive && holds(std::nextafter(slo.limit, -HUGE_VAL)) == slo.at_most &&
              holds(std::nextafter(slo.limit, HUGE_VAL)) != slo.at_most,
          "a limit divides at its number");
  require(!slo.holds(json::object()), "an absent figure meets no limit");
}

void fuzz_limits(std::string_view input) {
  std::vector<report::Slo> slos;
  if (refusal_of([&] { slos = report::parse_slos(input); })) return;
  std::string signs, signs_read;
  for (const char c : input) signs += c == '<' || c == '>' ? std::string(1, c) : "";
  for (const report::Slo& slo : slos) {
    check_limit(slo);
    signs_read += slo.at_most ? '<' : '>';
  }
  require_same(signs_read, signs, "no limit is dropped or turned round");
}

const Registered limits_target("limits", fuzz_limits);

}  // namespace
}  // namespace wattmark::fuzz
