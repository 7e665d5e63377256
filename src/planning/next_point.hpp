#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "planning/sizing.hpp"

// The measurement that is likeliest to change a sizing. It rests on a guess, so it is never recommended.
namespace wattmark::planning {

enum class NextKind : std::uint8_t {
  between,         // A load that holds the limits and the next one, which does not.
  higher,          // Than any measured, since the highest has room under the limits.
  lower,           // Than any measured, since the lightest misses one.
  missing_figure,  // The same load, for a limited figure that its source left out.
  repeat,          // Of the best, which has too few.
};

constexpr auto words_of(NextKind) {
  return std::to_array<std::string_view>({"between", "higher", "lower", "missing-figure", "repeat"});
}

struct NextPoint {
  NextKind kind = NextKind::repeat;
  const Offer* from = nullptr;  // Whose deployment to measure.
  records::Pressure pressure;
  double load_factor = 1;                // Over that of `from`.
  std::optional<Fleet> guess;            // If the guess came true.
  std::optional<double> might_save_pct;  // Of the best's cost.
};

// `offers` is what size_fleets() gave. Empty if no measurement looks worth its time.
std::optional<NextPoint> next_point(std::span<const Offer> offers, const records::Catalog& catalog,
                                    const SizeQuery& resolved);

}  // namespace wattmark::planning
