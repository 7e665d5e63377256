#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launch/gpu_memory.hpp"
#include "launch/launcher.hpp"
#include "launch/process.hpp"

namespace wattmark::launch {
namespace {

constexpr const char* loopback_address = "127.0.0.1";

// Were the port a stranger's, ours would fail to listen while the stranger's answers were measured in its
// name.
std::uint16_t vacant_port(std::optional<std::uint16_t> wanted) {
  const Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int on = 1;  // The last server's closed connections do not count.
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(wanted.value_or(0))};
  ::inet_pton(AF_INET, loopback_address, &address.sin_addr);
  socklen_t length = sizeof address;
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  if (::bind(socket.get(), generic, length) == 0 && ::getsockname(socket.get(), generic, &length) == 0) {
    return ntohs(address.sin_port);
  }
  if (!wanted || errno != EADDRINUSE) throw system_failure("cannot use a port for the server");
  throw Failure(fmt::format("port {} is already taken by another program", *wanted),
                "stop that program, or remove 'server.port' to get a free one; to measure it as it is, give "
                "'server.url'");
}

void fill(std::string& text, std::string_view placeholder, const std::string& value) {
  for (auto at = text.find(placeholder); at != std::string::npos;
       at = text.find(placeholder, at + value.size())) {
    text.replace(at, placeholder.size(), value);
  }
}

matrix::Invocation placed(matrix::Invocation invocation, std::uint16_t port) {
  const auto place = [port](std::string& text) {
    fill(text, matrix::port_placeholder, std::to_string(port));
    fill(text, matrix::address_placeholder, loopback_address);
  };
  for (std::string& word : invocation.argv) place(word);
  for (auto& [name, value] : invocation.env) place(value);
  return invocation;
}

Descriptor open_log(const std::string& path) {
  // Private, because servers log the keys that they are started with.
  Descriptor log(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!log) throw system_failure("cannot write " + printable(path));
  return log;
}

class LocalServer final : public Server {
 public:
  LocalServer(const matrix::Role& role, const std::string& log_path)
      : port_(vacant_port(role.port)),
        process_(placed(role.invocation, port_), open_log(log_path), from_seconds(role.stop_timeout_s)) {}

  std::string url() const override { return fmt::format("http://{}:{}", loopback_address, port_); }
  std::optional<std::string> ending(Duration wait) const override { return process_.ending(wait); }
  void stop() override {
    if (process_.stop()) return;
    throw Failure("a process of the server may still be running",
                  "look for it with ps, and end it before the next run");
  }

 private:
  std::uint16_t port_;
  Process process_;
};

class LocalLauncher final : public Launcher {
 public:
  std::vector<std::string> obstacles() override { return held_gpu_memory(); }
  std::unique_ptr<Server> start(const matrix::Role& role, const std::string& log_path) override {
    return std::make_unique<LocalServer>(role, log_path);
  }
};

}  // namespace

std::unique_ptr<Launcher> local_launcher() {
  return std::make_unique<LocalLauncher>();
}

}  // namespace wattmark::launch
