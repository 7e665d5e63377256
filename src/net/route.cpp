#include "net/route.hpp"

#include <fmt/core.h>
#include <netdb.h>

#include <cstring>

#include "base/error.hpp"
#include "net/proxy.hpp"
#include "net/tls.hpp"

namespace wattmark::net {
namespace {

std::string proxy_authorization_line(const Url& proxy) {
  return proxy.credentials.empty()
             ? ""
             : "Proxy-Authorization: " + basic_authorization(proxy.credentials) + "\r\n";
}

}  // namespace

std::vector<SocketAddress> resolve(const std::string& host, std::uint16_t port) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found);
      error != 0) {
    throw Failure(fmt::format("cannot find the host '{}': {}", host, ::gai_strerror(error)),
                  "check its spelling");
  }
  std::vector<SocketAddress> addresses;
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
    SocketAddress& address = addresses.emplace_back();
    address.length = entry->ai_addrlen;
    std::memcpy(&address.storage, entry->ai_addr, entry->ai_addrlen);
  }
  ::freeaddrinfo(found);
  return addresses;
}

Route::Route(Url url, const std::string& ca_file) : url_(std::move(url)), proxy_(proxy_for(url_)) {
  if (url_.tls) tls_ = std::make_unique<TlsContext>(ca_file);
  const Url& first_hop = proxy_ ? *proxy_ : url_;
  addresses_ = resolve(first_hop.host, first_hop.port);
}

Route::~Route() = default;

std::string Route::request_head(std::string_view method, std::string_view target,
                                const Headers& headers) const {
  const bool forwarded = proxy_ && !url_.tls;
  std::string head =
      fmt::format("{} {}{} HTTP/1.1\r\n", method, forwarded ? "http://" + url_.authority() : "", target);
  const auto by_default = [&](std::string_view name, const std::string& value) {
    if (!find_header(headers, name)) head += fmt::format("{}: {}\r\n", name, value);
  };
  by_default("Host", url_.authority());
  by_default("User-Agent", "wattmark");
  if (!url_.credentials.empty()) by_default("Authorization", basic_authorization(url_.credentials));
  if (forwarded) head += proxy_authorization_line(*proxy_);
  for (const auto& header : headers) {
    check_header(header);
    head += fmt::format("{}: {}\r\n", header.name, header.value);
  }
  return head;
}

std::string Route::tunnel_request() const {
  const std::string server = url_.port == 443 ? url_.authority() + ":443" : url_.authority();
  return fmt::format("CONNECT {0} HTTP/1.1\r\nHost: {0}\r\n{1}\r\n", server,
                     proxy_authorization_line(*proxy_));
}

}  // namespace wattmark::net
