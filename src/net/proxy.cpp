#include "net/proxy.hpp"

#include <arpa/inet.h>
#include <openssl/evp.h>

#include <array>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace wattmark::net {
namespace {

std::string either_case_variable(const std::string& name) {
  if (const auto lower = environment_variable(lowered(name).c_str())) return *lower;
  return environment_variable(name.c_str()).value_or("");
}

bool in_address_range(const std::string& host, const std::string& range) {
  const auto slash = range.find('/');
  const auto bits = parse_integer(range.substr(slash + 1));
  const int family = host.find(':') == std::string::npos ? AF_INET : AF_INET6;
  std::array<unsigned char, 16> address{}, base{};
  if (!bits || *bits < 0 || *bits > 128 || ::inet_pton(family, host.c_str(), address.data()) != 1 ||
      ::inet_pton(family, range.substr(0, slash).c_str(), base.data()) != 1) {
    return false;
  }
  for (std::int64_t bit = 0; bit < *bits; ++bit) {
    if (((address[bit / 8] ^ base[bit / 8]) & (0x80 >> bit % 8)) != 0) return false;
  }
  return true;
}

bool entry_covers(std::string entry, const Url& url) {
  if (entry == "*") return true;
  if (entry.find('/') != std::string::npos) return in_address_range(url.host, entry);
  if (entry == url.host) return true;
  if (const std::string port = ":" + std::to_string(url.port); entry.ends_with(port)) {
    entry.resize(entry.size() - port.size());
  }
  entry.erase(0, entry.find_first_not_of("*.["));
  if (entry.ends_with(']')) entry.pop_back();
  return !entry.empty() && (url.host == entry || url.host.ends_with("." + entry));
}

}  // namespace

bool bypasses_proxy(const Url& url, std::string_view no_proxy) {
  for (const auto entries : split(no_proxy, ',')) {
    for (const auto entry : split(entries, ' ')) {
      if (entry_covers(lowered(trimmed(entry)), url)) return true;
    }
  }
  return false;
}

std::optional<Url> proxy_for(const Url& url) {
  const std::string name = url.tls ? "HTTPS_PROXY" : "HTTP_PROXY";
  const auto setting = either_case_variable(name);
  if (setting.empty() || (!url.tls && is_loopback(url.host))) return std::nullopt;
  if (bypasses_proxy(url, either_case_variable("NO_PROXY"))) return std::nullopt;
  const std::string remedy = "write it like http://proxy:3128, or add " + url.host + " to NO_PROXY";
  Url proxy;
  try {
    proxy = parse_url(setting);
  } catch (const InputError& error) {
    throw InputError(name + ": " + error.problem(), remedy);
  }
  if (proxy.tls)
    throw InputError(name + ": a proxy that is itself reached over TLS is not supported", remedy);
  return proxy;
}

std::string no_proxy_with(const std::string& host) {
  const std::string given = either_case_variable("NO_PROXY");
  // Other programs take "*" for all hosts only where it stands alone.
  if (given == "*") return "*";
  return given.empty() ? host : given + "," + host;
}

std::string basic_authorization(std::string credentials) {
  if (credentials.find(':') == std::string::npos) credentials += ':';
  std::string encoded(4 * (credentials.size() / 3 + 1) + 1, '\0');
  encoded.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(encoded.data()),
                                 reinterpret_cast<const unsigned char*>(credentials.data()),
                                 static_cast<int>(credentials.size())));
  return "Basic " + encoded;
}

}  // namespace wattmark::net
