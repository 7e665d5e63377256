#pragma once

#include <sys/socket.h>

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "net/http.hpp"
#include "net/url.hpp"

namespace wattmark::net {

class TlsContext;

struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t length = 0;
};

// Throws Failure if the name does not resolve.
std::vector<SocketAddress> resolve(const std::string& host, std::uint16_t port);

// How to reach one server: its addresses or its proxy's, and whom to trust. Threads share it.
class Route {
 public:
  // Honours HTTPS_PROXY, HTTP_PROXY and NO_PROXY. An empty `ca_file` trusts the system's authorities.
  // Throws Failure if the name does not resolve, InputError for a bad `ca_file` or proxy.
  explicit Route(Url url, const std::string& ca_file = {});
  ~Route();

  const Url& url() const { return url_; }
  const std::optional<Url>& proxy() const { return proxy_; }
  const TlsContext* tls() const { return tls_.get(); }
  const std::vector<SocketAddress>& addresses() const { return addresses_; }

  // The address that last took a connection, so that "localhost" does not retry a dead IPv6 one each time.
  std::size_t preferred_address() const { return preferred_.load(std::memory_order_relaxed); }
  void prefer_address(std::size_t index) const { preferred_.store(index, std::memory_order_relaxed); }

  // The request line and the headers that the route itself needs, each ending in CRLF.
  std::string request_head(std::string_view method, std::string_view target, const Headers& headers) const;
  // What asks the proxy for a tunnel.
  std::string tunnel_request() const;

 private:
  Url url_;
  std::optional<Url> proxy_;
  std::unique_ptr<TlsContext> tls_;
  std::vector<SocketAddress> addresses_;
  mutable std::atomic<std::size_t> preferred_{0};
};

}  // namespace wattmark::net
