#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"

namespace wattmark::report {

// A limit on one figure of point_json(), such as "ttft_ms.p99<500".
struct Slo {
  std::string figure;
  bool at_most = true, inclusive = false;
  double limit = 0;

  std::string text() const;
  std::optional<double> figure_in(const json::value& point) const;
  // A figure that is absent meets no limit.
  bool holds(const json::value& point) const;
};

// Limits with commas between them. Throws InputError.
std::vector<Slo> parse_slos(std::string_view text);

}  // namespace wattmark::report
