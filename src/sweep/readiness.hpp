#pragma once

#include <functional>
#include <optional>

#include "base/interrupt.hpp"
#include "load/run.hpp"

namespace wattmark::sweep {

struct Readiness {
  std::function<load::ProbeResult(Duration timeout)> probe;
  std::function<void(Duration length)> pause;
  const Clock& clock;
  const StopFlag& stop;
  std::string title = "the server";
  const char* timeout_key = "wait_server_timeout";
  std::optional<Instant> since;  // When its time began, if earlier than now.
};

// For a worker that cannot generate alone: `generated` means that its /health answers 200.
load::ProbeResult probe_health(const load::Target& target, Duration timeout, const StopFlag& stop);

// Probes until one generation succeeds; with no `timeout`, only once. False if it was stopped first. Throws
// Failure when the time is up, or sooner if the server keeps refusing the request itself.
bool wait_until_ready(const Readiness& server, std::optional<Duration> timeout);

}  // namespace wattmark::sweep
