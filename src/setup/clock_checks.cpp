#include <fmt/core.h>
#include <sys/timex.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <ctime>

#include "base/error.hpp"
#include "setup/checks.hpp"
#include "setup/kernel_files.hpp"

namespace wattmark::setup {
namespace {

Finding clock_source() {
  const std::string folder = "/sys/devices/system/clocksource/clocksource0";
  const std::string source = kernel_text(folder + "/current_clocksource");
  if (source.empty()) return {"source", Status::skipped, "the kernel does not name its clock source"};
  constexpr std::array slow_sources{"hpet", "acpi_pm", "pit", "jiffies", "refined-jiffies"};
  if (std::ranges::count(slow_sources, source) == 0) return {"source", Status::ok, source};
  return {
      "source", Status::warning, source + ": each reading of it is a slow system call",
      fmt::format("choose tsc or kvm-clock from {}/available_clocksource; `dmesg | grep -i tsc` says why the "
                  "kernel did not",
                  folder)};
}

Finding clock_resolution() {
  timespec step{};
  if (::clock_getres(CLOCK_MONOTONIC, &step) != 0) return {"resolution", Status::skipped, errno_text(errno)};
  const Duration resolution = std::chrono::seconds(step.tv_sec) + Duration(step.tv_nsec);
  const std::string detail = fmt::format("{} ns", resolution.count());
  if (resolution <= std::chrono::microseconds(1)) return {"resolution", Status::ok, detail};
  return {"resolution", resolution < std::chrono::milliseconds(1) ? Status::warning : Status::failed,
          detail + ": requests cannot be paced more finely than that",
          "use a kernel with high-resolution timers, booted without highres=off"};
}

Finding clock_synchronisation() {
  timex state{};  // With no mode set, the call only reads.
  const int status = ::adjtimex(&state);
  if (status < 0)
    return {"synchronisation", Status::skipped, "the kernel does not say: " + errno_text(errno)};
  const double error_ms = static_cast<double>(state.maxerror) / 1e3;
  constexpr double tolerable_ms = 1000;  // The usual step between two power samples.
  const std::string detail = status == TIME_ERROR
                                 ? "no time service steers the clock"
                                 : fmt::format("within {:.1f} ms of its time service", error_ms);
  if (status != TIME_ERROR && error_ms <= tolerable_ms) return {"synchronisation", Status::ok, detail};
  return {"synchronisation", Status::warning,
          detail + "; latencies are unaffected, but logs of other hosts and meters may not line up",
          "run chrony or systemd-timesyncd on the host, or give such a log its --clock-offset"};
}

}  // namespace

void check_clock(const Needs& /*needs*/, const Tell& tell) {
  tell(clock_source());
  tell(clock_resolution());
  tell(clock_synchronisation());
}

}  // namespace wattmark::setup
