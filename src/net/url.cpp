#include "net/url.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wattmark::net {
namespace {

std::string percent_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = 0;
    const char* digits = text.data() + at + 1;
    const bool escaped = text[at] == '%' && at + 2 < text.size() &&
                         std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    plain += escaped ? static_cast<char>(byte) : text[at];
    if (escaped) at += 2;
  }
  return plain;
}

// The URL itself is not quoted: it may hold a password.
InputError bad_url(const std::string& problem) {
  return {"the URL " + problem, "write it like http://localhost:8000 or https://host/v1"};
}

void read_authority(std::string_view text, Url& url) {
  if (const auto at = text.rfind('@'); at != std::string_view::npos) {
    url.credentials = percent_decoded(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  const bool bracketed = text.starts_with('[') && text.find(']') != std::string_view::npos;
  const std::size_t host_end = bracketed ? text.find(']') + 1 : std::min(text.find(':'), text.size());
  url.host = lowered(bracketed ? text.substr(1, host_end - 2) : text.substr(0, host_end));
  if (url.host.empty()) throw bad_url("names no host");
  url.port = url.tls ? 443 : 80;
  if (host_end == text.size()) return;
  const auto port = text[host_end] == ':' ? parse_integer(text.substr(host_end + 1)) : std::nullopt;
  if (!port || *port < 1 || *port > 65535) throw bad_url("has no port from 1 to 65535 after its host");
  url.port = static_cast<std::uint16_t>(*port);
}

}  // namespace

std::string Url::authority() const {
  const std::string name = host.find(':') == std::string::npos ? host : "[" + host + "]";
  return port == (tls ? 443 : 80) ? name : name + ":" + std::to_string(port);
}

std::string Url::text() const {
  return (tls ? "https://" : "http://") + authority() + path;
}

Url parse_url(std::string_view text) {
  text = trimmed(text);
  if (std::ranges::any_of(text, [](unsigned char c) { return c <= ' ' || c >= 0x7F; })) {
    throw bad_url("holds a space or a character that needs percent-encoding");
  }
  Url url;
  text = text.substr(0, text.find('#'));
  if (const auto query = text.find('?'); query != std::string_view::npos) {
    url.query = text.substr(query);
    text = text.substr(0, query);
  }
  if (const auto mark = text.find("://"); mark != std::string_view::npos) {
    const std::string scheme = lowered(text.substr(0, mark));
    if (scheme != "http" && scheme != "https") throw bad_url("starts with neither http:// nor https://");
    url.tls = scheme == "https";
    text.remove_prefix(mark + 3);
  }
  const std::size_t path = std::min(text.find('/'), text.size());
  url.path = text.substr(path);
  read_authority(text.substr(0, path), url);
  return url;
}

bool is_loopback(std::string_view host) {
  const std::string name = lowered(host);
  in_addr v4{};
  in6_addr v6{};
  if (::inet_pton(AF_INET, name.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
  if (::inet_pton(AF_INET6, name.c_str(), &v6) == 1) return IN6_IS_ADDR_LOOPBACK(&v6);
  return name == "localhost";
}

}  // namespace wattmark::net
