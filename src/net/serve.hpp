#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "base/interrupt.hpp"
#include "net/http.hpp"

namespace wattmark::net {

// Answers requests with whole replies on this thread until `stop` is set. Port 0 takes a free one, which
// `on_listening` is told. HEAD gets the reply's head alone. `between_requests` is called
// ten times a second or more. Throws Failure if it cannot listen.
void serve(const std::string& host, std::uint16_t port,
           const std::function<HttpResponse(const HttpRequest&)>& answer,
           const std::function<void(std::uint16_t)>& on_listening,
           const std::function<void()>& between_requests, const StopFlag& stop);

}  // namespace wattmark::net
