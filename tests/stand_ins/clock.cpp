// Preloaded, it puts the wall clock of the Slurm node named in $CLOCK_AHEAD_ON 850 ms ahead, and has the
// kernel tell of the clock what $CLOCK_STEP_NS and $CLOCK_ERROR_US say.
#include <sys/syscall.h>
#include <sys/timex.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <ctime>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  const auto status = static_cast<int>(::syscall(SYS_clock_gettime, clock, time));
  const char* node = std::getenv("SLURMD_NODENAME");
  const char* chosen = std::getenv("CLOCK_AHEAD_ON");
  if (clock == CLOCK_REALTIME && node != nullptr && chosen != nullptr && std::strcmp(node, chosen) == 0) {
    const long nanoseconds = time->tv_nsec + 850'000'000;
    time->tv_sec += nanoseconds / 1'000'000'000;
    time->tv_nsec = nanoseconds % 1'000'000'000;
  }
  return status;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int clock_getres(clockid_t clock, timespec* step) noexcept {
  const char* nanoseconds = std::getenv("CLOCK_STEP_NS");
  if (nanoseconds == nullptr) return static_cast<int>(::syscall(SYS_clock_getres, clock, step));
  *step = {0, std::strtol(nanoseconds, nullptr, 10)};
  return 0;
}

// Without the variable, no time service steers it.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int adjtimex(timex* state) noexcept {
  const char* microseconds = std::getenv("CLOCK_ERROR_US");
  if (microseconds == nullptr) return TIME_ERROR;
  state->maxerror = std::strtol(microseconds, nullptr, 10);
  return TIME_OK;
}
