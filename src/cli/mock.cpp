#include "mock/mock.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "mock/order.hpp"
#include "net/url.hpp"

namespace wattmark::cli {
namespace {

constexpr Range up_to_an_hour_ms{0, 3'600'000};

void add_mock_capacity(Command& command, mock::Options& options) {
  mock::Capacity& capacity = options.capacity;
  command.section("Timing and capacity");
  command.number("--ttft-ms", capacity.ttft_ms, up_to_an_hour_ms, "Time to the first token");
  command.number("--prefill-ms-per-token", capacity.prefill_ms_per_token, {0, 1000},
                 "Added to it for each uncached prompt token; prompts take turns");
  command.number("--itl-ms", capacity.itl_ms, up_to_an_hour_ms, "Gap between tokens");
  command.number("--itl-ms-per-request", capacity.itl_ms_per_request, up_to_an_hour_ms,
                 "Added to the gap for each other running request");
  command.number("--max-running", capacity.max_running, {1}, "Requests in the batch; the rest queue");
  command.number("--max-waiting", capacity.max_waiting, {}, "Requests in the queue; the rest get 503");
  command.number("--cache-tokens", capacity.cache_tokens, {0, 1e10}, "Size of the prefix cache; 0 is none");
  command.number("--block-size", capacity.block_tokens, {1}, "Tokens in a block of the cache");
  command.number("--output-tokens", options.default_output_tokens, {1, mock::max_output_tokens},
                 "Reply length when a request sets no cap");
  command.number("--max-context-length", options.max_context_tokens, {1},
                 "Refuse requests that need more tokens");
}

void add_mock_roles(Command& command, mock::Options& options) {
  using mock::Protocol, mock::Role;
  command.section("Prefill and decode");
  command.choice("--role", options.role,
                 {{"regular", Role::regular}, {"prefill", Role::prefill}, {"decode", Role::decode}},
                 "The part of a request that it serves");
  command.choice("--protocol", options.protocol,
                 {{"sglang", Protocol::sglang}, {"vllm", Protocol::vllm}, {"atom", Protocol::atom}},
                 "The hand-off that it expects");
  command.number("--bootstrap-port", options.bootstrap_port, {},
                 "Where decode finds prefill; 0 takes a free one (default 8998, or 0 with --port 0 or atom)");
  command.number("--handoff-timeout-ms", options.handoff_timeout_ms, {1, up_to_an_hour_ms.max},
                 "How long prefill lets one half of a hand-off wait for the other");
  command.number("--dp-size", options.dp_size, {1, 1024}, "Ranks, each with its own batch, queue and cache");
  command.number("--tp-size", options.tp_size, {1, 1024}, "Tensor-parallel size to report");
}

void add_mock_faults(Command& command, mock::Fault& fault) {
  using Kind = mock::Fault::Kind;
  command.section("Faults (POST /fault switches them while it runs)");
  command.choice("--fault", fault.kind,
                 {{"none", Kind::none}, {"stall", Kind::stall}, {"refuse", Kind::refuse}, {"die", Kind::die}},
                 "Go silent, answer with an error, or cut the connection");
  command.number("--fault-after-tokens", fault.after_tokens, {},
                 "Tokens to send first (default 0 for stall, 1 for die)");
  command.number("--fault-status", fault.status, {400, 599}, "Status of a refusal");
  command.number("--fault-every", fault.every, {1}, "Strike every Nth request");
  command.number("--fault-count", fault.count, {1}, "Recover after this many");
  command.flag("--fault-health", fault.health, "Fail health checks too");
}

// The URL comes last, where scripts look for it.
void announce_mock(const mock::Options& worker) {
  std::string what = "server";
  if (worker.role != mock::Role::regular) {
    const std::string bootstrap =
        worker.bootstrap_port ? fmt::format(", bootstrap port {}", *worker.bootstrap_port) : "";
    what = fmt::format("{} worker ({}{})", name_of(worker.role), name_of(worker.protocol), bootstrap);
  }
  fmt::print("Simulated {} at {}\n", what, net::Url{.host = worker.host, .port = worker.port}.text());
  std::fflush(stdout);
}

}  // namespace

void add_mock(Command& root) {
  Command command = root.subcommand("mock", "Serve a simulated engine with set timing, one token per word");
  auto& options = command.options<mock::Options>();
  command.text("--host,--ip", options.host, "HOST", "Address to listen on");
  command.number("--port,--base-port", options.port, {}, "Port; 0 takes a free one");
  command.number("--workers", options.workers, {1, 1024}, "Workers, on consecutive ports");
  command.text("--model", options.model, "NAME", "Name to list; any name is served (default mock)");
  command.option(
      "--fixtures", "FILE", "Answer from Atomesh's fixture files",
      [&options](const std::string& path) { options.fixture_files.push_back(path); }, true);
  add_mock_capacity(command, options);
  add_mock_roles(command, options);
  add_mock_faults(command, options.fault);
  command.action([&options] {
    const auto skip = [](const std::string& path) {
      fmt::print(stderr, "{}: skipped, as it is for gRPC\n", printable(path));
    };
    mock::serve(options, {announce_mock, skip}, stop_on_signals());
    return exit_done;
  });
}

}  // namespace wattmark::cli
