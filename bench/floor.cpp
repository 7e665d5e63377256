// The least that an epoll client can do: send one fixed request over and over, read each chunked reply to its
// end and discard it. It parses nothing and times nothing.
//
// usage: floor PORT CONNECTIONS REQUESTS REQUEST_FILE

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace {

template <class Result>
Result checked(Result result, const char* action) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), action);
  return result;
}

class Stream {
 public:
  explicit Stream(std::uint16_t port) : socket_(checked(::socket(AF_INET, SOCK_STREAM, 0), "socket")) {
    const int on = 1;
    checked(::setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on), "setsockopt");
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    checked(::connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address), "connect");
  }

  void watch(int epoll) {
    epoll_event event{EPOLLIN, {this}};
    checked(::epoll_ctl(epoll, EPOLL_CTL_ADD, socket_, &event), "epoll_ctl");
  }

  void send(std::string_view request) const {
    while (!request.empty()) {
      request.remove_prefix(checked(::send(socket_, request.data(), request.size(), MSG_NOSIGNAL), "send"));
    }
  }

  // True when the reply has ended. Its last bytes may come in several reads.
  bool read() {
    static std::array<char, 65536> buffer;
    const auto size =
        static_cast<std::size_t>(checked(::recv(socket_, buffer.data(), buffer.size(), 0), "recv"));
    if (size == 0) throw std::runtime_error("the server closed a connection");
    const std::size_t fresh = std::min(size, tail_.size());
    std::copy(tail_.begin() + fresh, tail_.end(), tail_.begin());
    std::copy_n(buffer.begin() + (size - fresh), fresh, tail_.end() - fresh);
    return std::string_view(tail_.data(), tail_.size()) == last_chunk;
  }

 private:
  static constexpr std::string_view last_chunk = "\r\n0\r\n\r\n";
  int socket_;
  std::array<char, last_chunk.size()> tail_{};
};

std::size_t drive(std::uint16_t port, std::size_t connections, std::size_t requests,
                  std::string_view request) {
  const int epoll = checked(::epoll_create1(0), "epoll_create1");
  std::vector<Stream> streams;
  streams.reserve(connections);  // The kernel holds their addresses.
  std::size_t sent = 0;
  for (; sent < std::min(connections, requests); ++sent) {
    streams.emplace_back(port).watch(epoll);
    streams.back().send(request);
  }
  std::array<epoll_event, 1024> ready{};
  std::size_t completed = 0;
  while (completed < sent) {
    const int count = checked(::epoll_wait(epoll, ready.data(), ready.size(), -1), "epoll_wait");
    for (int at = 0; at < count; ++at) {
      auto& stream = *static_cast<Stream*>(ready[at].data.ptr);
      if (!stream.read()) continue;
      ++completed;
      if (sent == requests) continue;
      stream.send(request);
      ++sent;
    }
  }
  return completed;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 5) throw std::runtime_error("usage: floor PORT CONNECTIONS REQUESTS REQUEST_FILE");
  std::ifstream file(argv[4], std::ios::binary);
  const std::string request(std::istreambuf_iterator<char>(file), {});
  if (request.empty()) throw std::runtime_error("the request file is missing or empty");
  const auto port = static_cast<std::uint16_t>(std::stoul(argv[1]));
  std::printf("%zu\n", drive(port, std::stoul(argv[2]), std::stoul(argv[3]), request));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "floor: %s\n", error.what());
  return 1;
}
