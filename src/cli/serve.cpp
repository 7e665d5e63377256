#include "net/serve.hpp"

#include <fmt/core.h>

#include <chrono>
#include <cstdio>

#include "api/dashboard.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/power_flags.hpp"
#include "net/url.hpp"
#include "store/location.hpp"

namespace wattmark::cli {
namespace {

struct ServeOptions {
  std::string host = "127.0.0.1";
  std::uint16_t port = 8750;  // Clear of the ports that inference servers take by default.
  std::string db = store::default_location;
  PowerFlags power;
};

int serve_dashboard(const ServeOptions& options) {
  const api::HostGuard guard(options.host);
  api::Dashboard dashboard(
      {options.db, WATTMARK_VERSION, options.power.catalog(), options.power.model_options()}, guard);

  const auto announce = [&](std::uint16_t port) {
    const net::Url url{.host = options.host, .port = port};
    fmt::print("Serving the dashboard at http://{}/\n", url.authority());
    std::fflush(stdout);
    if (!dashboard.store_exists()) {
      fmt::print(stderr,
                 "note: {} does not exist yet, so the page is empty until a run stores a point there\n",
                 printable(store::display_location(options.db)));
    }
    if (!guard.on_loopback()) {
      fmt::print(stderr,
                 "warning: there is no login, so anyone who can reach this address can read the results\n");
    }
    fmt::print(stderr, "Press Ctrl-C to stop.\n");
  };
  const auto answer = [&](const net::HttpRequest& request) { return dashboard.answer(request); };
  net::serve(
      options.host, options.port, answer, announce,
      [&] { dashboard.keep_ready(std::chrono::steady_clock::now()); }, stop_on_signals());
  return exit_done;
}

}  // namespace

void add_serve(Command& root) {
  auto command = root.subcommand("serve", "Show the stored results in a browser");
  auto& options = command.options<ServeOptions>();
  command.number("--port", options.port, {}, "Port to listen on; 0 takes a free one");
  command.text("--host", options.host, "HOST", "Address to listen on");
  command.text("--db", options.db, "FILE|URL", "The store to read");
  options.power.add_to(command);
  command.action([&options] { return serve_dashboard(options); });
}

}  // namespace wattmark::cli
