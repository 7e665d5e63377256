#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace wattmark::net {

struct Url {
  bool tls = false;
  std::string credentials;  // "user:password", decoded. Never part of text().
  std::string host;         // An IPv6 address has no brackets here.
  std::uint16_t port = 80;
  std::string path;   // Empty, or starting with '/'.
  std::string query;  // Empty, or starting with '?'. May hold a key, so never part of text().

  std::string authority() const;  // As in a Host header.
  std::string text() const;       // Safe to print and store.
};

// "host:8000" means http. Throws InputError.
Url parse_url(std::string_view text);

bool is_loopback(std::string_view host);

}  // namespace wattmark::net
