#include "mock/mock.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <deque>

#include "base/error.hpp"
#include "base/text_file.hpp"
#include "mock/replies.hpp"
#include "mock/routes.hpp"
#include "net/connection.hpp"

namespace wattmark::mock {
namespace {

net::Server::Options listening_at(const std::string& host, std::uint16_t port) {
  return {.host = host, .port = port, .max_body_bytes = 256 * mebibyte, .refusal = error_reply};
}

class Worker {
 public:
  Worker(net::Loop& loop, const Options& options, std::span<const Fixture> fixtures)
      : engine_(loop, options, fixtures),
        server_(loop, listening_at(options.host, options.port),
                [this](net::Reply& reply) { return make_worker_routes(engine_, reply); }) {
    engine_.options.port = server_.port();
    if (!options.bootstrap_port) return;
    try {
      bootstrap_.emplace(loop, listening_at(options.host, *options.bootstrap_port),
                         [this](net::Reply& reply) { return make_bootstrap_routes(engine_, reply); });
    } catch (const Failure& failure) {
      throw Failure(failure.problem(), "choose another with --bootstrap-port, or 0 for any free one");
    }
    engine_.options.bootstrap_port = bootstrap_->port();
  }

  const Options& options() const { return engine_.options; }

 private:
  Engine engine_;
  net::Server server_;
  std::optional<net::Server> bootstrap_;
};

void check_options(const Options& options) {
  if (options.bootstrap_port && options.role != Role::prefill)
    throw InputError("only a prefill worker has a bootstrap port",
                     "add --role prefill, or remove --bootstrap-port");
  const Fault& fault = options.fault;
  if (fault.kind == Fault::Kind::none && (fault.after_tokens || fault.count || fault.health ||
                                          fault.every != 1 || fault.status != Fault().status)) {
    throw InputError("a --fault-* flag is set, but no fault", "add --fault stall, refuse or die");
  }
  const Capacity& capacity = options.capacity;
  if (capacity.cache_tokens > 0 && capacity.cache_tokens < capacity.block_tokens) {
    throw InputError(fmt::format("a cache of {} tokens holds no block of {}", capacity.cache_tokens,
                                 capacity.block_tokens),
                     "raise --cache-tokens or lower --block-size");
  }
}

std::uint16_t nth_port(std::uint16_t first, int index) {
  if (first == 0) return 0;
  if (first + index > 65535)
    throw InputError(fmt::format("the workers' ports from {} run past 65535", first),
                     "start from a lower port");
  return static_cast<std::uint16_t>(first + index);
}

std::vector<Fixture> read_fixtures(const Options& options, const Events& events) {
  std::vector<Fixture> fixtures;
  for (const std::string& path : options.fixture_files) {
    auto fixture = read_fixture(path);
    fixture ? fixtures.push_back(std::move(*fixture)) : events.on_grpc_fixture(path);
  }
  if (fixtures.empty() && !options.fixture_files.empty())
    throw InputError("every fixture is for gRPC, which is not served",
                     "give one whose connection_mode is http");
  return fixtures;
}

}  // namespace

void serve(Options options, const Events& events, const StopFlag& stop) {
  check_options(options);
  const std::vector<Fixture> fixtures = read_fixtures(options, events);
  if (options.model.empty()) options.model = fixtures.empty() ? "mock" : fixtures.front().model;
  if (options.role == Role::prefill && !options.bootstrap_port) {
    // ATOM's hand-off carries the port, so any will do.
    options.bootstrap_port =
        options.port == 0 || options.protocol == Protocol::atom ? 0 : usual_bootstrap_port;
  }
  // A transfer goes straight to the address in the hand-off.
  for (const char* name : {"no_proxy", "NO_PROXY"}) ::setenv(name, "*", 1);
  net::raise_open_file_limit();

  net::Loop loop(net::make_epoll_poller());
  std::deque<Worker> workers;
  for (int index = 0; index < options.workers; ++index) {
    Options own = options;
    own.port = nth_port(options.port, index);
    if (options.bootstrap_port) own.bootstrap_port = nth_port(*options.bootstrap_port, index);
    workers.emplace_back(loop, own, fixtures);
  }
  for (const Worker& worker : workers) events.on_listening(worker.options());
  while (!stop) loop.step(std::chrono::milliseconds(100));
}

}  // namespace wattmark::mock
