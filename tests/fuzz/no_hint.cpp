// Replaces the spelling hint, as tracing its comparisons would take 97% of the time of `limits`.
#ifdef UNDER_LIBFUZZER
#include "base/text.hpp"

std::string wattmark::nearest_word(std::string_view /*word*/, std::span<const std::string> candidates) {
  return candidates.empty() ? std::string() : candidates.front();
}
#endif
