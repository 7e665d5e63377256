#include "sweep/readiness.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "net/fetch.hpp"

namespace wattmark::sweep {
namespace {

using namespace std::chrono_literals;

constexpr Duration single_probe_timeout = 120s;
// A router may say 404 for a moment, until its workers have joined.
constexpr Duration refusal_patience = 10s;

// Waiting does not mend a wrong key, model name or field. It does mend a timeout or throttling.
bool is_refusal(const load::ProbeResult& result) {
  return result.http_status >= 400 && result.http_status < 500 && result.http_status != 408 &&
         result.http_status != 425 && result.http_status != 429;
}

std::string remedy_for(const load::ProbeResult& result, const Readiness& server) {
  if (result.http_status == 401 || result.http_status == 403) return "check 'server.api_key'";
  if (is_refusal(result)) return "check 'server.served_model_name' and 'benchmark.endpoint_type'";
  return fmt::format("check {}; if it only needs longer, raise 'benchmark.{}'", server.title,
                     server.timeout_key);
}

}  // namespace

load::ProbeResult probe_health(const load::Target& target, Duration timeout, const StopFlag& stop) {
  try {
    net::HttpRequest request{.target = "/health", .headers = target.headers};
    if (!target.api_key.empty()) request.headers.push_back({"Authorization", "Bearer " + target.api_key});
    const int status = net::fetch(net::Route(net::parse_url(target.url)), request, timeout, stop).status;
    return {status == 200, status, fmt::format("its /health answered HTTP {}", status)};
  } catch (const Failure& failure) {
    return {.error = failure.problem()};
  }
}

bool wait_until_ready(const Readiness& server, std::optional<Duration> timeout) {
  const Instant deadline = server.since.value_or(server.clock.now()) + timeout.value_or(single_probe_timeout);
  std::optional<Instant> refused_since;
  for (Duration pause = 20ms;; pause = std::min<Duration>(pause * 3 / 2, 500ms)) {
    // The last probe too gets time for an answer, which says more than its own timeout would.
    const load::ProbeResult result = server.probe(std::max<Duration>(deadline - server.clock.now(), 1s));
    if (result.generated) return true;
    if (server.stop) return false;

    const Instant now = server.clock.now();
    refused_since = is_refusal(result) ? refused_since.value_or(now) : std::optional<Instant>();
    if (!timeout || (refused_since && now - *refused_since >= refusal_patience)) {
      throw Failure(server.title + " does not generate: " + result.error, remedy_for(result, server));
    }
    if (now >= deadline) {
      throw Failure(
          fmt::format("{} was not ready after {} s: {}", server.title, to_seconds(*timeout), result.error),
          remedy_for(result, server));
    }
    server.pause(pause);
  }
}

}  // namespace wattmark::sweep
