#include "mock/mock.hpp"

#include <fmt/core.h>

#include "cli/commands.hpp"
#include "mock/order.hpp"
#include "net/url.hpp"

namespace wattmark::cli {

void add_mock(Command& root) {
  Command command = root.subcommand("mock", "Serve simulated replies with set timing, one token per word");
  auto& options = command.options<mock::Options>();
  constexpr Range up_to_an_hour{0, 3'600'000};
  command.text("--host", options.host, "HOST", "Address to listen on");
  command.number("--port", options.port, {}, "Port; 0 takes a free one");
  command.text("--model", options.model, "NAME", "Name to list; any name is served");
  command.number("--ttft-ms", options.ttft_ms, up_to_an_hour, "Time to the first token");
  command.number("--itl-ms", options.itl_ms, up_to_an_hour, "Gap between tokens");
  command.number("--itl-ms-per-request", options.itl_ms_per_request, up_to_an_hour,
                 "Added to the gap for each other running request");
  command.number("--output-tokens", options.default_output_tokens, {1, mock::max_output_tokens},
                 "Reply length when a request sets no cap");
  command.number("--max-context-length", options.max_context_tokens, {1},
                 "Refuse requests that need more tokens");
  command.action([&options] {
    const auto announce = [&](std::uint16_t port) {
      fmt::print("Simulated server at {}\n", net::Url{.host = options.host, .port = port}.text());
      std::fflush(stdout);
    };
    mock::serve(options, announce, stop_on_signals());
    return exit_done;
  });
}

}  // namespace wattmark::cli
