#include "launch/node.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "base/json_fields.hpp"
#include "base/text.hpp"
#include "launch/gpu_memory.hpp"
#include "launch/log.hpp"
#include "launch/machine.hpp"
#include "launch/node_address.hpp"
#include "launch/shared_file.hpp"
#include "launch/slurm.hpp"
#include "matrix/deployment.hpp"
#include "net/proxy.hpp"
#include "net/url.hpp"

// The meeting folder holds, in the order that they appear:
//   rank-N.seat    the values of its roles' placeholders, or why it has none
//   ROLE.ended     how a role of another rank ended
//   over           rank 0 needs the others no more
//   rank-N.left    none of its processes is left
namespace wattmark::launch {
namespace {

constexpr auto glance_interval = std::chrono::milliseconds(50);

std::string rank_file(const std::string& folder, std::uint32_t rank, std::string_view kind) {
  return fmt::format("{}/rank-{}.{}", folder, rank, kind);
}

class RemoteServer final : public Server {
 public:
  RemoteServer(const matrix::Role& role, std::string folder, const StopFlag& stop)
      : role_(role), folder_(std::move(folder)), stop_(stop) {}

  std::optional<std::string> ending(Duration wait) const override {
    const auto how = await(folder_ + "/" + role_.id + ".ended", wait);
    return how ? std::optional<std::string>(how->as_string()) : std::nullopt;
  }
  void ask_to_stop() override { publish(folder_ + "/over", true); }
  void stop() override {
    ask_to_stop();
    const Duration patience = from_seconds(role_.stop_timeout_s) + std::chrono::minutes(4);
    const auto left = await(rank_file(folder_, role_.node, "left"), patience);
    if (left && left->is_string()) throw Failure(std::string(left->as_string()));
    if (!left && !stop_)
      throw Failure(fmt::format("rank {} did not say that its servers had stopped", role_.node));
  }

 private:
  std::optional<json::value> await(const std::string& path, Duration wait) const {
    const Instant deadline = steady_clock().now() + wait;
    while (true) {
      auto found = published(path);
      if (found || stop_ || steady_clock().now() >= deadline) return found;
      std::this_thread::sleep_for(glance_interval);
    }
  }

  const matrix::Role& role_;
  std::string folder_;
  const StopFlag& stop_;
};

std::string address_from_slurm(const std::string& node, const StopFlag& stop) {
  const Slurm slurm([](const auto& argv) { return ask(argv, std::chrono::minutes(1)); });
  for (Duration pause = std::chrono::milliseconds(250);; pause *= 2) {
    try {
      return slurm.address_of(node);
    } catch (const Failure&) {
      if (stop || pause > std::chrono::seconds(30)) throw;
      std::this_thread::sleep_for(pause);
    }
  }
}

// A cluster's proxy is for reaching the internet, and its delay must be in no figure.
void bypass_proxy_for(const std::string& address) {
  if (net::is_loopback(address)) return;
  const std::string list = net::no_proxy_with(address);
  for (const char* name : {"no_proxy", "NO_PROXY"}) ::setenv(name, list.c_str(), 1);
}

}  // namespace

Node::Node(const matrix::Case& resolved, const matrix::Host& host, NodeFacts facts,
           std::string records_folder, const StopFlag& stop)
    : cluster_(resolved.cluster),
      host_(host),
      facts_(std::move(facts)),
      records_folder_(std::move(records_folder)),
      meeting_folder_(fmt::format("{}/ranks/{}", records_folder_, name_of(facts_.phase))),
      stop_(stop) {
  make_folder(meeting_folder_);
}

Node::~Node() {
  try {
    if (facts_.rank == 0) publish(meeting_folder_ + "/over", true);
  } catch (const std::exception& failure) {
    fmt::print(stderr, "{}\n", failure.what());
  }
  clean_up();
}

void Node::clean_up() {
  container_.reset();
  std::error_code ignored;
  if (!cache_folder_.empty()) std::filesystem::remove_all(cache_folder_, ignored);
}

std::vector<std::string> Node::obstacles() {
  std::vector<std::string> found = held_gpu_memory();
  for (std::string& obstacle : found) obstacle = fmt::format("on {}, {}", facts_.name, obstacle);
  return found;
}

json::value Node::take_seat(std::span<const matrix::Role> roles) {
  namespace placeholder = matrix::placeholder;
  const bool listens_on_loopback = net::is_loopback(cluster_.listen_address);
  const std::string address = listens_on_loopback && cluster_.node_count == 1
                                  ? cluster_.listen_address
                                  : reachable_address(address_from_slurm(facts_.name, stop_));
  // Nodes with a loopback address are all one machine.
  const bool alone = !net::is_loopback(address);
  if (listens_on_loopback && alone)
    throw Failure("its servers would listen on loopback, out of reach; remove 'runner.listen_address'");

  const auto needs_container = [&](const matrix::Role& role) {
    return role.node == facts_.rank && is_contained(cluster_, role, host_);
  };
  if (cluster_.container == matrix::ContainerRuntime::docker && std::ranges::any_of(roles, needs_container)) {
    const std::string folder = fmt::format("{}/rank-{}", records_folder_, facts_.rank);
    make_folder(folder);
    container_.emplace(cluster_, facts_, fmt::format("{}/container-{}.log", folder, name_of(facts_.phase)),
                       stop_);
  }
  // Compilers' caches are many small files, so they stay off the shared disk.
  std::string cache = "/tmp/wattmark-cache-XXXXXX";
  const auto needs_cache = [](const matrix::Role& role) {
    return role.invocation.uses(placeholder::cache_folder);
  };
  if (std::ranges::any_of(roles, needs_cache)) {
    if (::mkdtemp(cache.data()) == nullptr) throw system_failure("cannot make a folder in /tmp");
    cache_folder_ = cache;
  }

  auto values = choose_ports(roles, alone ? UsualPorts::preferred : UsualPorts::avoided, facts_.rank);
  json::object seat;
  for (std::size_t i = 0; i < roles.size(); ++i) {
    if (roles[i].node != facts_.rank) continue;
    values[i][placeholder::address] = address;
    values[i][placeholder::listen_address] = alone ? cluster_.listen_address : address;
    values[i][placeholder::cache_folder] = cache + "/" + roles[i].id;
    seat[roles[i].id] = fields_to_json(values[i]);
  }
  return seat;
}

json::value Node::seat_of(std::uint32_t rank) const {
  // A pull may take long, and Slurm ends the step if a rank dies, so there is no time limit here.
  while (true) {
    if (auto seat = published(rank_file(meeting_folder_, rank, "seat"))) {
      if (seat->is_string()) throw Failure(std::string(seat->as_string()));
      return std::move(*seat);
    }
    if (stop_ || published(meeting_folder_ + "/over"))
      throw Failure(fmt::format("the job was stopped before rank {} was ready", rank));
    std::this_thread::sleep_for(glance_interval);
  }
}

std::vector<Placed> Node::place(std::span<const matrix::Role> roles, const std::string& folder) {
  const std::string own_seat = rank_file(meeting_folder_, facts_.rank, "seat");
  try {
    make_folder(folder);
    publish(own_seat, take_seat(roles));
  } catch (const Failure& failure) {
    const std::string problem = fmt::format("on {}, {}", facts_.name, failure.problem());
    publish(own_seat, json::value(problem));
    throw Failure(problem, failure.remedy());
  }
  std::vector<matrix::Variables> values(roles.size());
  for (std::size_t i = 0; i < roles.size(); ++i) {
    fields_from_json(seat_of(roles[i].node).at(roles[i].id), values[i]);
    bypass_proxy_for(values[i].at(matrix::placeholder::address));
  }
  std::vector<Placed> all;
  all.reserve(roles.size());
  for (const matrix::Variables& own : matrix::with_workers_values(roles, std::move(values)))
    all.push_back(placed_role(roles[all.size()], own, folder));
  return all;
}

Placed Node::placed_role(const matrix::Role& role, const matrix::Variables& values,
                         const std::string& folder) const {
  namespace placeholder = matrix::placeholder;
  const bool contained = is_contained(cluster_, role, host_);
  matrix::Invocation invocation = matrix::filled(role.invocation, values);
  if (contained) invocation.env.merge(passed_variables(cluster_, host_, facts_.offline));
  // Docker's containers see all of the node's GPUs, whatever Slurm gave us.
  if (!contained || !container_) keep_to_own_gpus(role, invocation.env);
  const std::string script = role_script(invocation, values.at(placeholder::cache_folder));
  collectors::GpuView view = gpu_view_of(invocation.env, !contained);
  view.unconfined = contained && cluster_.container == matrix::ContainerRuntime::docker;
  return {&role, script_runner(cluster_, contained, facts_, script),
          fmt::format("http://{}:{}", values.at(placeholder::address), values.at(placeholder::port)),
          role.kind == matrix::RoleKind::router
              ? folder + "/router.log"
              : fmt::format("{}/{}-rank-{}.log", folder, role.id, role.node),
          std::move(view)};
}

std::unique_ptr<Server> Node::start(const Placed& placed) {
  if (placed.role->node != facts_.rank)
    return std::make_unique<RemoteServer>(*placed.role, meeting_folder_, stop_);
  return container_ && is_contained(cluster_, *placed.role, host_) ? DockerContainer::start(placed)
                                                                   : start_process(placed);
}

void Node::serve(std::span<const matrix::Role> roles, const std::string& folder, const Attendant& attendant) {
  json::value left = true;
  try {
    watch_until_over(place(roles, folder), attendant);
  } catch (const Failure& failure) {
    left = fmt::format("on {}, {}", facts_.name, failure.problem());
    for (const matrix::Role& role : roles) {
      if (role.node == facts_.rank)
        publish(meeting_folder_ + "/" + role.id + ".ended", json::value("failed: " + failure.problem()));
    }
  }
  clean_up();
  publish(rank_file(meeting_folder_, facts_.rank, "left"), left);
}

void Node::watch_until_over(std::span<const Placed> all, const Attendant& attendant) {
  std::map<std::string, std::unique_ptr<Server>> running;
  for (const Placed& placed : all) {
    if (placed.role->node == facts_.rank) running[placed.role->id] = start(placed);
  }
  const std::function<void()> attend = attendant(all);
  while (!stop_ && !published(meeting_folder_ + "/over")) {
    if (attend) attend();
    std::erase_if(running, [&](const auto& server) {
      const auto ending = server.second->ending({});
      if (ending) publish(meeting_folder_ + "/" + server.first + ".ended", json::value(*ending));
      return ending.has_value();
    });
    std::this_thread::sleep_for(glance_interval);
  }
  for (const auto& [id, server] : running) server->ask_to_stop();
  for (const auto& [id, server] : running) server->stop();
}

NodeFacts facts_of_this_node(const matrix::Host& host) {
  const auto rank = parse_integer(host.variable("SLURM_PROCID"));
  if (!rank || host.variable("SLURM_JOB_ID").empty())
    throw InputError("`wattmark node` is a step of a Slurm job", "use `wattmark run --launcher slurm`");
  const auto has = [](const char* device) { return ::access(device, F_OK) == 0; };
  return {.name = host.variable("SLURMD_NODENAME"),
          .rank = static_cast<std::uint32_t>(*rank),
          .gpu_vendor = has("/dev/nvidiactl") ? matrix::GpuVendor::nvidia
                        : has("/dev/kfd")     ? matrix::GpuVendor::amd
                                              : matrix::GpuVendor::unknown,
          .infiniband = has("/dev/infiniband")};
}

matrix::Variables passed_variables(const matrix::Cluster& cluster, const matrix::Host& host, bool offline) {
  matrix::Variables passed = matrix::forwarded(cluster, host.environment);
  if (offline) passed["HF_HUB_OFFLINE"] = "1";
  return passed;
}

std::shared_ptr<const matrix::Secrets> with_passed_secrets(const matrix::Case& resolved,
                                                           const matrix::Host& host) {
  auto secrets = std::make_shared<matrix::Secrets>(*resolved.secrets);
  matrix::Role carrier{.invocation = {{}, matrix::forwarded(resolved.cluster, host.environment)}};
  matrix::hide_secrets(carrier, *secrets);
  return secrets;
}

}  // namespace wattmark::launch
