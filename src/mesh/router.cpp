#include "mesh/router.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <functional>
#include <future>

#include "base/error.hpp"
#include "mesh/log.hpp"
#include "mesh/routes.hpp"

namespace wattmark::mesh {
namespace {

using namespace std::chrono_literals;

net::HttpResponse word_refusal(Meters& meters, int status, std::string_view problem) {
  const std::string_view code = status == 413   ? "payload_too_large"
                                : status == 431 ? "headers_too_large"
                                                : "bad_request";
  meters.count_refusal(status, code);
  return error_reply(
      {status, code, fmt::format("{}{}", problem, status == 413 ? " See --max-payload-size." : "")});
}

void run_lane(Commons& commons, Metrics& metrics, Descriptor listener) {
  net::Loop loop(net::make_fastest_poller());
  Lane lane(loop, commons, metrics);
  net::Server server(
      loop,
      {.max_body_bytes = commons.config.max_payload_bytes,
       .refusal = std::bind_front(word_refusal, std::ref(lane.meters))},
      [&lane](net::Reply& reply) { return std::make_unique<Routes>(lane, reply); }, std::move(listener));
  while (!commons.draining) loop.step(100ms);
  server.drain();
  const Instant deadline = net::Loop::now() + from_seconds(commons.config.shutdown_grace_s);
  while (server.connections() > 0 && net::Loop::now() < deadline) loop.step(20ms);
  if (server.connections() > 0) {
    log(commons.config, LogLevel::warn,
        fmt::format("the grace period cuts off {} connections", server.connections()));
  }
}

class MetricsRoute final : public net::Responder {
 public:
  MetricsRoute(const Commons& commons, net::Reply& reply) : commons_(commons), reply_(reply) {}
  void on_request(const net::HttpRequest& /*request*/, Instant /*arrived*/) override {
    reply_.send(metrics_reply(commons_.metrics_page()));
  }

 private:
  const Commons& commons_;
  net::Reply& reply_;
};

Descriptor listen_for_scrapes(const Config& config, std::uint16_t& port) {
  constexpr std::uint16_t usual_port = 29000;
  port = config.prometheus_port.value_or(usual_port);
  try {
    return std::move(net::listen_on(config.prometheus_host, port).front());
  } catch (const Failure& error) {
    if (config.prometheus_port)
      throw Failure(error.problem(), "choose another with --prometheus-port, or 0 for any free one");
    log(config, LogLevel::warn, error.problem() + "; the metrics take a free port");
  }
  port = 0;
  return std::move(net::listen_on(config.prometheus_host, port).front());
}

// Benchmarking fewer workers than were named would give a wrong figure. Returns whether all have been asked
// once.
bool check_given_workers(const Fleet& fleet) {
  bool all_asked = true;
  for (const Membership& server : fleet.memberships()) {
    all_asked = all_asked && server.stage != Membership::Stage::unasked;
    if (!server.from_command_line || server.stage != Membership::Stage::failed) continue;
    throw Failure(fmt::format("cannot use the {} worker {}: {}", name_of(server.spec.role),
                              server.spec.url.text(), server.problem),
                  server.remedy);
  }
  return all_asked;
}

// Whichever way it is left, the loops are told to end and are waited for.
class Lanes {
 public:
  explicit Lanes(Commons& commons) : commons_(commons) {}
  Lanes(const Lanes&) = delete;
  Lanes& operator=(const Lanes&) = delete;
  ~Lanes() { commons_.draining = true; }

  void start(Descriptor listener) {
    running_.push_back(std::async(std::launch::async, run_lane, std::ref(commons_),
                                  std::ref(commons_.metrics[running_.size()]), std::move(listener)));
  }

  // Throws what a loop threw.
  bool any_running() {
    std::erase_if(running_, [](std::future<void>& lane) {
      if (lane.wait_for(0s) != std::future_status::ready) return false;
      lane.get();
      return true;
    });
    return !running_.empty();
  }

 private:
  Commons& commons_;
  std::vector<std::future<void>> running_;
};

}  // namespace

std::size_t default_threads() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? std::clamp(CPU_COUNT(&cores) / 2, 1, 8) : 1;
}

void serve(Config config, const std::function<void(Ports)>& on_listening, const StopFlag& stop) {
  net::raise_open_file_limit();
  Ports ports{.api = config.port};
  std::vector<Descriptor> listeners = net::listen_on(config.host, ports.api, config.threads);
  Descriptor scrape_listener = listen_for_scrapes(config, ports.prometheus);

  Commons commons(std::move(config));
  for (const WorkerSpec& spec : commons.config.workers) {
    if (!commons.fleet.add({.spec = spec, .from_command_line = true})) {
      throw InputError("the worker " + spec.url.text() + " is given twice", "give each worker once");
    }
  }
  for (const Instant until = net::Loop::now() + 2s;
       !check_given_workers(commons.fleet) && net::Loop::now() < until;) {
    std::this_thread::sleep_for(2ms);
  }

  net::Loop loop(net::make_epoll_poller());
  const net::Server scrapes(
      loop, {}, [&commons](net::Reply& reply) { return std::make_unique<MetricsRoute>(commons, reply); },
      std::move(scrape_listener));
  Lanes lanes(commons);
  for (Descriptor& listener : listeners) lanes.start(std::move(listener));
  on_listening(ports);
  for (std::uint64_t checked = 0; lanes.any_running();) {
    loop.step(commons.draining ? 10ms : 100ms);
    if (stop && !commons.draining.exchange(true))
      log(commons.config, LogLevel::info, "finishing the open requests");
    if (const std::uint64_t version = commons.fleet.version(); std::exchange(checked, version) != version) {
      check_given_workers(commons.fleet);
      commons.fleet.reap();
    }
  }
}

}  // namespace wattmark::mesh
