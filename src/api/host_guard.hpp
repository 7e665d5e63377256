#pragma once

#include <string>

#include "net/http.hpp"

namespace wattmark::api {

// A web page can point a name of its own at 127.0.0.1 and then read what listens there (DNS rebinding).
// Its requests carry that name, so a server on loopback answers only to names for this machine.
class HostGuard {
 public:
  // Throws Failure if `listen_host` does not resolve.
  explicit HostGuard(std::string listen_host);

  bool on_loopback() const { return on_loopback_; }
  bool admits(const net::HttpRequest& request) const;

 private:
  std::string listen_host_;
  bool on_loopback_;
};

}  // namespace wattmark::api
