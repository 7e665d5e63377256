#include "launch/node_address.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>

#include <array>
#include <memory>

#include "base/error.hpp"
#include "base/text.hpp"
#include "net/url.hpp"

namespace wattmark::launch {
namespace {

std::string dotted(const sockaddr* address) {
  std::array<char, INET_ADDRSTRLEN> text{};
  return ::inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in*>(address)->sin_addr, text.data(),
                     text.size());
}

std::string first_outward_address(std::string otherwise) {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) return otherwise;
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, ::freeifaddrs);
  for (const ifaddrs* link = first; link != nullptr; link = link->ifa_next) {
    if (link->ifa_addr != nullptr && link->ifa_addr->sa_family == AF_INET &&
        (link->ifa_flags & (IFF_RUNNING | IFF_LOOPBACK)) == IFF_RUNNING) {
      return dotted(link->ifa_addr);
    }
  }
  return otherwise;
}

}  // namespace

std::string reachable_address(const std::string& name) {
  const addrinfo wanted{.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = ::getaddrinfo(name.c_str(), nullptr, &wanted, &found); error != 0) {
    throw Failure(
        fmt::format("the node's address '{}' has no IPv4 number: {}", printable(name), ::gai_strerror(error)),
        "check its NodeAddr in slurm.conf");
  }
  std::string address = dotted(found->ai_addr);
  ::freeaddrinfo(found);
  // Debian and Ubuntu give a host's own name the address 127.0.1.1, which is of no use to the others.
  return address == "127.0.1.1" && !net::is_loopback(name) ? first_outward_address(address) : address;
}

}  // namespace wattmark::launch
