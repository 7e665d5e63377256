#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launch/gpu_memory.hpp"
#include "launch/launcher.hpp"
#include "launch/process.hpp"

namespace wattmark::launch {
namespace {

constexpr const char* loopback_address = "127.0.0.1";

// Holds each port that it gives out until all are chosen, so that none is given twice.
class PortChooser {
 public:
  std::uint16_t choose(const matrix::Port& port) {
    using Source = matrix::Port::Source;
    if (port.source == Source::usual) return hold(0);
    // Workers of different nodes have one number, and here they share a machine.
    std::uint16_t number = port.number.value();
    while (port.source == Source::matrix && held_.contains(number) && number < 65535) ++number;
    return hold(number);
  }

 private:
  // Were the port a stranger's, ours would fail to listen while the stranger's answers were measured in its
  // name.
  std::uint16_t hold(std::uint16_t wanted) {
    if (held_.contains(wanted)) {
      throw Failure(fmt::format("two servers of the case need port {}", wanted),
                    "use ${PORT} in their command");
    }
    Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const int reuse = wanted != 0 ? 1 : 0;  // The last server's closed connections do not count.
    ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse);
    sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(wanted)};
    ::inet_pton(AF_INET, loopback_address, &address.sin_addr);
    socklen_t length = sizeof address;
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    if (::bind(socket.get(), generic, length) == 0 && ::getsockname(socket.get(), generic, &length) == 0)
      return held_.emplace(ntohs(address.sin_port), std::move(socket)).first->first;
    if (wanted == 0 || errno != EADDRINUSE) throw system_failure("cannot use a port for the server");
    throw Failure(
        fmt::format("port {} is already taken by another program", wanted),
        "stop that program, or remove 'port' from the matrix to get a free one; to measure it as it is, "
        "give 'server.url'");
  }

  std::map<std::uint16_t, Descriptor> held_;
};

// The GPUs that wattmark itself was given, such as by a scheduler. Empty if it may use all.
std::optional<std::vector<std::string_view>> own_gpus(const matrix::Role& role) {
  const char* list = role.gpus_variable.empty() ? nullptr : std::getenv(role.gpus_variable.c_str());
  if (list == nullptr) return std::nullopt;
  auto names = split(list, ',');
  std::erase(names, "");
  return names;
}

void keep_to_own_gpus(const matrix::Role& role, matrix::Variables& env) {
  const auto names = own_gpus(role);
  if (!names || names->size() <= role.gpus.back()) return;
  std::vector<std::string> chosen;
  chosen.reserve(role.gpus.size());
  for (const std::uint32_t gpu : role.gpus) chosen.emplace_back(trimmed((*names)[gpu]));
  env[role.gpus_variable] = joined(chosen, ",");
}

void make_cache_folders(const Placed& placed, const std::string& cache) {
  if (!placed.role->invocation.uses(matrix::placeholder::cache_folder)) return;
  std::error_code error;
  std::filesystem::create_directories(cache, error);
  for (const auto& [name, value] : placed.invocation.env) {
    if (!error && value.starts_with(cache + "/")) std::filesystem::create_directories(value, error);
  }
  if (error) throw Failure(fmt::format("cannot make {}: {}", printable(cache), error.message()));
}

Descriptor open_log(const std::string& path) {
  // Private, because servers log the keys that they are started with.
  Descriptor log(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!log) throw system_failure("cannot write " + printable(path));
  return log;
}

class LocalServer final : public Server {
 public:
  explicit LocalServer(const Placed& placed)
      : process_(placed.invocation, open_log(placed.log_path), from_seconds(placed.role->stop_timeout_s)) {}

  std::optional<std::string> ending(Duration wait) const override { return process_.ending(wait); }
  void ask_to_stop() override { process_.ask_to_stop(); }
  void stop() override {
    if (process_.stop()) return;
    throw Failure("a process of the server may still be running",
                  "look for it with ps, and end it before the next run");
  }

 private:
  Process process_;
};

class LocalLauncher final : public Launcher {
 public:
  // Workers that were meant for different nodes would share GPUs here, and every rate per GPU would be wrong.
  void check(const matrix::Case& resolved) const override {
    if (resolved.deployment.simulated) return;
    for (const matrix::Role& role : resolved.roles()) {
      if (role.node > 0 && !role.gpus.empty()) {
        throw matrix::case_error(resolved,
                                 fmt::format("needs the GPUs of {} nodes", resolved.cluster.node_count),
                                 "if they fit on this machine, set 'pd_worker_layout: packed_nodes'");
      }
      if (const auto names = own_gpus(role); names && names->size() <= role.gpus.back()) {
        throw matrix::case_error(resolved,
                                 fmt::format("needs {} GPUs, and {} lists {}", role.gpus.back() + 1,
                                             role.gpus_variable, names->size()),
                                 "list more, or lower 'tp' or 'workers'");
      }
    }
  }

  std::vector<std::string> obstacles() override { return held_gpu_memory(); }

  std::vector<Placed> place(std::span<const matrix::Role> roles, const std::string& folder) override {
    namespace placeholder = matrix::placeholder;
    std::vector<matrix::Variables> values(roles.size());
    PortChooser ports;
    // Those that are asked for come first, so that a free one cannot take their place.
    for (const bool usual : {false, true}) {
      for (std::size_t i = 0; i < roles.size(); ++i) {
        for (const auto& [name, port] : roles[i].ports) {
          if ((port.source == matrix::Port::Source::usual) == usual)
            values[i][name] = std::to_string(ports.choose(port));
        }
      }
    }
    for (std::size_t i = 0; i < roles.size(); ++i) {
      values[i][placeholder::address] = values[i][placeholder::listen_address] = loopback_address;
      values[i][placeholder::cache_folder] = std::filesystem::absolute(folder + "/cache/" + roles[i].id);
    }

    std::vector<Placed> all;
    for (matrix::Variables& own : matrix::with_workers_values(roles, std::move(values))) {
      const matrix::Role& role = roles[all.size()];
      Placed& placed =
          all.emplace_back(Placed{&role, matrix::filled(role.invocation, own),
                                  fmt::format("http://{}:{}", loopback_address, own[placeholder::port]),
                                  folder + "/" + role.id + ".log"});
      keep_to_own_gpus(role, placed.invocation.env);
      make_cache_folders(placed, own[placeholder::cache_folder]);
    }
    return all;
  }

  std::unique_ptr<Server> start(const Placed& placed) override {
    return std::make_unique<LocalServer>(placed);
  }
};

}  // namespace

std::unique_ptr<Launcher> local_launcher() {
  return std::make_unique<LocalLauncher>();
}

}  // namespace wattmark::launch
