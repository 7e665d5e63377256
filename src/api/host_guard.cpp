#include "api/host_guard.hpp"

#include <netdb.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "net/route.hpp"
#include "net/url.hpp"

namespace wattmark::api {
namespace {

bool is_loopback_address(const net::SocketAddress& address) {
  std::array<char, NI_MAXHOST> text{};
  const auto* raw = reinterpret_cast<const sockaddr*>(&address.storage);
  return getnameinfo(raw, address.length, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST) == 0 &&
         net::is_loopback(text.data());
}

// Any port will do: a tunnel or a container maps ours to another.
std::string_view without_port(std::string_view authority) {
  const auto last = authority.find_last_not_of("0123456789");
  if (last != std::string_view::npos && authority[last] == ':') authority = authority.substr(0, last);
  if (authority.starts_with('[') && authority.ends_with(']'))
    return authority.substr(1, authority.size() - 2);
  return authority;
}

}  // namespace

HostGuard::HostGuard(std::string listen_host)
    : listen_host_(std::move(listen_host)),
      on_loopback_(std::ranges::all_of(net::resolve(listen_host_, 0), is_loopback_address)) {}

bool HostGuard::admits(const net::HttpRequest& request) const {
  if (!on_loopback_) return true;
  const auto authority = net::find_header(request.headers, "Host");
  if (!authority) return false;
  const auto name = without_port(*authority);
  return net::is_loopback(lowered(name)) || equal_ignoring_case(name, listen_host_);
}

}  // namespace wattmark::api
