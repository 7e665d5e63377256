#pragma once

#include <chrono>
#include <string>

namespace wattmark {

// Durations use monotonic time; wall time only lines up different sources.
using Duration = std::chrono::nanoseconds;
using Instant = std::chrono::steady_clock::time_point;
using WallTime = std::chrono::sys_time<Duration>;

struct Clock {
  virtual ~Clock() = default;
  virtual Instant now() const = 0;
};

const Clock& steady_clock();

inline WallTime wall_now() {
  return std::chrono::system_clock::now();
}

constexpr double to_ms(Duration duration) {
  return static_cast<double>(duration.count()) / 1e6;
}

constexpr double to_seconds(Duration duration) {
  return static_cast<double>(duration.count()) / 1e9;
}

// Saturates at about 30 years either way, so that adding it to an Instant cannot overflow.
Duration from_seconds(double seconds);

inline Duration from_ms(double ms) {
  return from_seconds(ms / 1e3);
}

// "2026-03-01T12:00:00Z"
std::string iso_utc(WallTime time);

// "45s", "3m07s", "2h05m"
std::string brief(Duration duration);

}  // namespace wattmark
