#pragma once

#include <functional>
#include <memory>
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
  // What the client has yet to take.
  virtual std::size_t backlog_bytes() const = 0;
};

// Serves one connection, a request at a time, and is destroyed when the client leaves.
class Responder {
 public:
  virtual ~Responder() = default;
  // It may reply now or later.
  virtual void on_request(const HttpRequest& request, Instant arrived) = 0;
};

class Server final : SocketEvents {
 public:
  using MakeResponder = std::function<std::unique_ptr<Responder>(Reply&)>;
  struct Options {
    std::string host;
    std::uint16_t port = 0;  // 0 takes a free one.
    std::size_t max_body_bytes = 0;
  };

  // Throws Failure if it cannot listen.
  Server(Loop& loop, Options options, MakeResponder make_responder);
  ~Server() override;

  std::uint16_t port() const { return options_.port; }

 private:
  class Peer;

  void on_ready() override;
  void retire(Peer& peer);

  Loop& loop_;
  Options options_;
  MakeResponder make_responder_;
  Descriptor listener_;
  std::unordered_map<const Peer*, std::unique_ptr<Peer>> peers_;
  std::vector<std::unique_ptr<Peer>> retired_;  // A peer cannot be destroyed inside its own callback.
  Timer burial_, accept_again_;
};

}  // namespace wattmark::net
