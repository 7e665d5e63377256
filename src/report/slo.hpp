#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"

namespace wattmark::report {

// Of the requests that ended: those that failed, and those that met every goodput limit.
constexpr std::string_view error_share = "error_share", goodput_share = "goodput_share";

// A limit on one figure of point_json() or on one of those shares, such as "ttft_ms.p99<500".
struct Slo {
  std::string figure;
  bool at_most = true, inclusive = false;
  double limit = 0;

  std::string text() const;
  std::optional<double> figure_in(const json::value& point) const;
  // A figure that is absent meets no limit.
  bool holds(const json::value& point) const;
  bool allows(double value) const;
};

// Limits with commas between them. Throws InputError, which marks the place of the fault.
std::vector<Slo> parse_slos(std::string_view text);

}  // namespace wattmark::report
