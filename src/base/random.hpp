#pragma once

#include <cstdint>
#include <initializer_list>

namespace wattmark {

// SplitMix64 with its own distributions: those of <random> differ between standard libraries, and one
// seed must give the same prompts everywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
  }

  // In [0, bound).
  std::uint32_t below(std::uint32_t bound) {
    return static_cast<std::uint32_t>(((next() >> 32) * bound) >> 32);
  }
  // In (0, 1).
  double unit() { return (static_cast<double>(next() >> 12) + 0.5) * 0x1p-52; }
  double normal(double mean, double deviation);
  double gamma(double shape, double scale);

 private:
  std::uint64_t state_;
};

// The seed of an independent stream, named by its parts in order.
inline std::uint64_t derive_seed(std::initializer_list<std::uint64_t> parts) {
  std::uint64_t seed = 0;
  for (const std::uint64_t part : parts) seed = Random(Random(seed).next() ^ part).next();
  return seed;
}

// Differs on each call. Below 2^53, so it survives a trip through JSON.
std::uint64_t fresh_seed();

}  // namespace wattmark
