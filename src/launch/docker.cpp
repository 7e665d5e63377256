#include "launch/docker.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "launch/log.hpp"
#include "launch/machine.hpp"

namespace wattmark::launch {
namespace {

class ExecServer final : public Server {
 public:
  explicit ExecServer(const Placed& placed)
      : client_(placed.invocation, placed.log_path), grace_(from_seconds(placed.role->stop_timeout_s)) {}

  std::optional<std::string> ending(Duration wait) const override { return client_.process().ending(wait); }
  void ask_to_stop() override {
    client_.release();
    if (!deadline_) deadline_ = steady_clock().now() + grace_;
  }
  void stop() override {
    ask_to_stop();
    ending(std::max(Duration::zero(), *deadline_ - steady_clock().now()));
    client_.process().stop();
  }

 private:
  Leashed client_;
  Duration grace_;
  std::optional<Instant> deadline_;
};

}  // namespace

Leashed::Leashed(const matrix::Invocation& invocation, const std::string& log_path) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw system_failure("cannot start a process");
  const Descriptor input(ends[0]);
  leash_ = Descriptor(ends[1]);
  process_ = std::make_unique<Process>(invocation, open_log(log_path), std::chrono::seconds(2), input);
}

DockerContainer::DockerContainer(const matrix::Cluster& cluster, const NodeFacts& node,
                                 const std::string& log_path, const StopFlag& stop)
    : name_(container_name(node)), client_({docker_run(cluster, node)}, log_path) {
  constexpr std::size_t lines = 20;  // The client's warnings may come after the container's first words.
  while (std::ranges::count(log_tail(log_path, lines), container_ready_line) == 0) {
    const auto ending = client_.process().ending(std::chrono::milliseconds(50));
    if (!ending && !stop) continue;
    remove();
    if (!ending) throw Failure("the job was stopped while its container started");
    throw Failure(fmt::format("docker run {}: {}", *ending, joined(log_tail(log_path, 3), " ")),
                  "check 'image', and that you may use Docker on the nodes; or set 'runner.container'");
  }
}

std::unique_ptr<Server> DockerContainer::start(const Placed& placed) {
  return std::make_unique<ExecServer>(placed);
}

void DockerContainer::remove() {
  client_.release();
  // This returns only when the container is gone, and with it its hold on the GPUs.
  ask({"docker", "rm", "--force", name_}, std::chrono::minutes(2));
  client_.process().stop();
}

}  // namespace wattmark::launch
