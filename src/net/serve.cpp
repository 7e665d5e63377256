#include "net/serve.hpp"

#include "net/server.hpp"

namespace wattmark::net {
namespace {

using Answer = std::function<HttpResponse(const HttpRequest&)>;

class WholeReplies final : public Responder {
 public:
  WholeReplies(Reply& reply, const Answer& answer) : reply_(reply), answer_(answer) {}

  void on_request(const HttpRequest& request, Instant /*arrived*/) override {
    try {
      reply_.send(answer_(request));
    } catch (const std::exception& error) {
      reply_.send({500, {{"Content-Type", "text/plain; charset=utf-8"}}, error.what()});
    }
  }

 private:
  Reply& reply_;
  const Answer& answer_;
};

}  // namespace

void serve(const std::string& host, std::uint16_t port, const Answer& answer,
           const std::function<void(std::uint16_t)>& on_listening,
           const std::function<void()>& between_requests, const StopFlag& stop) {
  Loop loop(make_epoll_poller());
  const Server server(loop, {.host = host, .port = port, .max_body_bytes = std::size_t{1} << 20},
                      [&](Reply& reply) { return std::make_unique<WholeReplies>(reply, answer); });
  on_listening(server.port());
  while (!stop) {
    loop.step(std::chrono::milliseconds(100));
    between_requests();
  }
}

}  // namespace wattmark::net
