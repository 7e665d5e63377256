#include "net/fetch.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "net/connection.hpp"
#include "net/http_parser.hpp"

namespace wattmark::net {
namespace {

struct Fetcher final : Connection::Listener, MessageEvents {
  void on_status(int status) override { response.status = status; }
  void on_header(std::string_view name, std::string_view value) override {
    response.headers.push_back({std::string(name), std::string(value)});
  }
  void on_body(std::string_view piece) override {
    constexpr std::size_t max_body_bytes = std::size_t{64} << 20;
    if (response.body.size() + piece.size() > max_body_bytes) error = "the reply is over 64 MiB";
    if (error.empty()) response.body += piece;
  }
  void on_bytes(std::string_view bytes, Instant /*arrived*/) override {
    const auto state = parser->feed(bytes);
    if (state == HttpParser::State::malformed) error = "the reply is not HTTP: " + parser->error();
    done = state == HttpParser::State::done;
  }
  void on_disconnect(const Disconnect& why) override {
    done = done || (why.kind == Disconnect::Kind::closed && parser->finish() == HttpParser::State::done);
    if (!done && error.empty()) error = why.message;
  }

  std::unique_ptr<HttpParser> parser = HttpParser::for_responses(*this);
  HttpResponse response;
  std::string error;
  bool done = false;
};

}  // namespace

HttpResponse fetch(const Route& route, const HttpRequest& request, Duration timeout, const StopFlag& stop) {
  std::string wire = route.request_head(request.method, request.target, request.headers);
  if (request.method != "GET") wire += fmt::format("Content-Length: {}\r\n", request.body.size());
  wire += "Connection: close\r\n\r\n" + request.body;

  Loop loop(make_epoll_poller());
  Fetcher fetcher;
  Connection connection(loop, fetcher);
  connection.connect(route);
  connection.send(wire);
  const Instant deadline = Loop::now() + timeout;
  while (!fetcher.done && fetcher.error.empty()) {
    if (stop) throw Failure("interrupted");
    if (Loop::now() >= deadline) {
      throw Failure(
          fmt::format("no reply from {} within {:g} s", route.url().authority(), to_seconds(timeout)));
    }
    loop.step(std::chrono::milliseconds(20));
  }
  if (!fetcher.error.empty()) throw Failure(fetcher.error);
  return std::move(fetcher.response);
}

}  // namespace wattmark::net
