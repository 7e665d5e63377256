#include "workload/lengths.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/error.hpp"

namespace wattmark::workload {

std::uint32_t draw_length(const Lengths& lengths, Random& random) {
  if (lengths.deviation == 0) return lengths.min + random.below(lengths.max - lengths.min + 1);
  const double drawn = std::round(random.normal(lengths.mean, lengths.deviation));
  return static_cast<std::uint32_t>(std::clamp<double>(drawn, lengths.min, lengths.max));
}

void check_lengths(const Lengths& lengths, std::string_view name) {
  if (lengths.min < 1 || lengths.max > max_prompt_tokens) {
    throw InputError(fmt::format("an {} length of {} tokens is out of range", name,
                                 lengths.min < 1 ? lengths.min : lengths.max),
                     fmt::format("use 1 to {} tokens", max_prompt_tokens));
  }
  if (lengths.min > lengths.max) {
    throw InputError(
        fmt::format("the least {} length, {}, is above the greatest, {}", name, lengths.min, lengths.max),
        "swap them");
  }
  if (!std::isfinite(lengths.deviation) || lengths.deviation < 0) {
    throw InputError(fmt::format("the deviation of {} lengths is {}", name, lengths.deviation),
                     "use 0 or more");
  }
}

void describe_lengths(const Lengths& lengths, std::string_view name, records::WorkloadShape& shape) {
  shape.settings[fmt::format("{}_min_tokens", name)] = std::to_string(lengths.min);
  shape.settings[fmt::format("{}_max_tokens", name)] = std::to_string(lengths.max);
  if (lengths.deviation > 0) {
    shape.settings[fmt::format("{}_deviation_tokens", name)] = fmt::format("{}", lengths.deviation);
  }
}

std::uint32_t median_length(std::vector<std::uint32_t> lengths) {
  const auto median = lengths.begin() + std::ssize(lengths) / 2;
  std::ranges::nth_element(lengths, median);
  return *median;
}

std::uint32_t held_tokens(std::uint64_t tokens) {
  return static_cast<std::uint32_t>(
      std::min<std::uint64_t>(tokens, std::numeric_limits<std::uint32_t>::max()));
}

}  // namespace wattmark::workload
