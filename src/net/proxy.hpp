#pragma once

#include <optional>
#include <string_view>

#include "net/url.hpp"

namespace wattmark::net {

// Whether a NO_PROXY list covers the URL. It holds "*", domains, hosts with or without a port, and CIDR
// ranges.
bool bypasses_proxy(const Url& url, std::string_view no_proxy);

// From HTTPS_PROXY, HTTP_PROXY and NO_PROXY, in either case. Plain HTTP to loopback is never proxied.
// Throws InputError.
std::optional<Url> proxy_for(const Url& url);

// The NO_PROXY list that is in force, with this host added.
std::string no_proxy_with(const std::string& host);

// The value of an Authorization or Proxy-Authorization header for "user:password".
std::string basic_authorization(std::string credentials);

}  // namespace wattmark::net
