#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "net/http.hpp"
#include "net/loop.hpp"

namespace wattmark::net {

// The way to answer the request that is open on one connection.
class Reply {
 public:
  virtual ~Reply() = default;
  virtual void send(const HttpResponse& response) = 0;
  // Or as a stream: begin, then pieces until the last. Each call is one write.
  virtual void begin_stream(const Headers& headers, std::string_view first_piece) = 0;
  virtual void send_piece(std::string_view piece, bool last) = 0;
  // Or passed on from elsewhere. `header_lines` each end in CRLF and say nothing of framing. Pieces given in
  // a row leave in one write, by the end of the loop's step.
  virtual void begin_relay(int status, std::string_view header_lines,
                           std::optional<std::uint64_t> length) = 0;
  virtual void relay(std::string_view piece, bool last) = 0;
  // Hangs up, so that the client sees the reply as cut off.
  virtual void abort() = 0;
  // Only during on_request, whose request then has no body.
  virtual std::string take_request_body() = 0;
  // What the client has yet to take.
  virtual std::size_t backlog_bytes() const = 0;
};

// Serves one connection, a request at a time, and is destroyed when the client leaves.
class Responder {
 public:
  virtual ~Responder() = default;
  // It may reply now or later.
  virtual void on_request(const HttpRequest& request, Instant arrived) = 0;
  // A backlog has gone.
  virtual void on_drained() {}
};

// Sockets among which the kernel shares out one port's connections. Sets `port` to the one that it got.
// Throws Failure if it cannot listen.
std::vector<Descriptor> listen_on(const std::string& host, std::uint16_t& port, std::size_t count = 1);

class Server final : SocketEvents {
 public:
  using MakeResponder = std::function<std::unique_ptr<Responder>(Reply&)>;
  struct Options {
    std::string host;
    std::uint16_t port = 0;  // 0 takes a free one.
    std::size_t max_body_bytes = 0;
    // Words the answer to a request that is too large or badly framed. Plain text if empty.
    std::function<HttpResponse(int status, std::string_view problem)> refusal;
  };

  // Listens by itself unless given a `listener`. Throws Failure if it cannot.
  Server(Loop& loop, Options options, MakeResponder make_responder, Descriptor listener = {});
  ~Server() override;

  std::uint16_t port() const { return options_.port; }
  std::size_t connections() const { return peers_.size(); }
  // Stops listening, and closes each connection as soon as it has no request open.
  void drain();

 private:
  class Peer;

  void on_ready() override;
  bool accept_some();
  void retire(Peer& peer);
  // The buffer for this peer's next write. Any other peer's bytes leave first.
  std::string& batch_for(Peer& peer);
  void flush();

  Loop& loop_;
  Options options_;
  MakeResponder make_responder_;
  Descriptor listener_;
  bool draining_ = false;
  std::string batch_;
  Peer* batch_owner_ = nullptr;
  std::unordered_map<const Peer*, std::unique_ptr<Peer>> peers_;
  std::vector<std::unique_ptr<Peer>> retired_;  // A peer cannot be destroyed inside its own callback.
  Timer burial_, accept_again_, flush_soon_;
};

}  // namespace wattmark::net
