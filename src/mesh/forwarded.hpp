#pragma once

#include "mesh/config.hpp"
#include "net/http.hpp"

namespace wattmark::mesh {

// What of a client's head goes on to the workers.
struct Forwarded {
  void read(const net::HttpRequest& request, const Config& config);

  std::string target, authorization;
  std::string header_lines;              // All but the authorization, each ending in CRLF.
  std::optional<std::uint64_t> session;  // A hash of X-Session-ID.
};

}  // namespace wattmark::mesh
