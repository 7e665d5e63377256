#include "base/random.hpp"

#include <cmath>
#include <numbers>
#include <random>

namespace wattmark {

double Random::normal(double mean, double deviation) {
  const double radius = std::sqrt(-2 * std::log(unit()));
  return mean + deviation * radius * std::cos(2 * std::numbers::pi * unit());
}

// Marsaglia and Tsang's method.
double Random::gamma(double shape, double scale) {
  if (shape < 1) {
    const double boosted = gamma(shape + 1, scale);
    return boosted * std::pow(unit(), 1 / shape);
  }
  const double centre = shape - 1.0 / 3;
  while (true) {
    const double x = normal(0, 1);
    const double cube = std::pow(1 + x / std::sqrt(9 * centre), 3);
    if (cube > 0 && std::log(unit()) < x * x / 2 + centre * (1 - cube + std::log(cube)))
      return centre * cube * scale;
  }
}

std::uint64_t fresh_seed() {
  std::random_device device;
  return (std::uint64_t{device()} << 32 | device()) >> 11;
}

}  // namespace wattmark
