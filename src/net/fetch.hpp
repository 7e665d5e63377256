#pragma once

#include "base/interrupt.hpp"
#include "base/time.hpp"
#include "net/http.hpp"
#include "net/route.hpp"

namespace wattmark::net {

// One blocking request on a connection of its own, for probes and scrapes. Any status is returned. Throws
// Failure if no whole reply of at most 64 MiB arrives in time, or `stop` is set.
HttpResponse fetch(const Route& route, const HttpRequest& request, Duration timeout, const StopFlag& stop);

}  // namespace wattmark::net
