#include "net/server.hpp"

#include <fmt/core.h>
#include <netinet/in.h>

#include <array>
#include <cerrno>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "net/connection.hpp"
#include "net/http_parser.hpp"

namespace wattmark::net {
namespace {

std::string_view reason_phrase(int status) {
  switch (status) {
    case 200:
      return "OK";
    case 400:
      return "Bad Request";
    case 403:
      return "Forbidden";
    case 404:
      return "Not Found";
    case 405:
      return "Method Not Allowed";
    case 413:
      return "Content Too Large";
    case 500:
      return "Internal Server Error";
    default:
      return "";
  }
}

void append_number(std::string& out, std::size_t number, int base) {
  std::array<char, 20> digits{};
  out.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number, base).ptr);
}

void append_http_chunk(std::string& out, std::string_view piece) {
  if (piece.empty()) return;
  append_number(out, piece.size(), 16);
  out.append("\r\n").append(piece).append("\r\n");
}

std::string& empty_write_buffer() {
  thread_local std::string buffer;
  buffer.clear();
  return buffer;
}

// Sets `port` to the one that it got.
Descriptor listen_on(const std::string& host, std::uint16_t& port) {
  SocketAddress address = resolve(host, port).front();
  auto* raw = reinterpret_cast<sockaddr*>(&address.storage);
  Descriptor socket(::socket(raw->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const int on = 1;
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  ::setsockopt(socket.get(), SOL_SOCKET, SO_TIMESTAMPNS, &on, sizeof on);
  if (::bind(socket.get(), raw, address.length) != 0 || ::listen(socket.get(), 65535) != 0) {
    throw Failure(fmt::format("cannot listen on {} port {}: {}", host, port, errno_text(errno)),
                  "choose another with --port, or 0 for any free one");
  }
  ::getsockname(socket.get(), raw, &address.length);
  port = ntohs(reinterpret_cast<sockaddr_in*>(raw)->sin_port);  // It lies at the same place for IPv6.
  return socket;
}

}  // namespace

class Server::Peer final : Connection::Listener, MessageEvents, Reply {
 public:
  Peer(Server& server, Descriptor socket)
      : server_(server),
        connection_(server.loop_, *this),
        after_reply_(server.loop_, [this] { after_reply(); }),
        responder_(server.make_responder_(*this)) {
    connection_.adopt(std::move(socket));
  }

 private:
  void on_request_line(std::string_view method, std::string_view target) override {
    request_.method = method;
    request_.target = target;
    request_.headers.clear();
  }
  void on_header(std::string_view name, std::string_view value) override {
    request_.headers.push_back({std::string(name), std::string(value)});
    if (equal_ignoring_case(name, "Expect")) connection_.send("HTTP/1.1 100 Continue\r\n\r\n");
  }
  void on_body(std::string_view piece) override {
    too_large_ = too_large_ || request_.body.size() + piece.size() > server_.options_.max_body_bytes;
    if (!too_large_) request_.body += piece;
  }

  void on_bytes(std::string_view bytes, Instant arrived) override {
    if (closing_) return;
    const auto state = parser_->feed(bytes);
    if (parser_->kept_bytes() > max_head_bytes + server_.options_.max_body_bytes) return leave();
    if (answering_) return;
    if (too_large_) return send({413, {}, "The request is too large.\n"});
    if (state == HttpParser::State::malformed) return send({400, {}, "The request is not HTTP.\n"});
    if (state != HttpParser::State::done) return;
    answering_ = true;
    responder_->on_request(request_, arrived);
    std::string().swap(request_.body);
  }
  void on_disconnect(const Disconnect& /*why*/) override { leave(); }

  std::string& start_head(int status, const Headers& headers) {
    closing_ = too_large_ || !parser_->keep_alive();
    std::string& out = empty_write_buffer().append("HTTP/1.1 ");
    append_number(out, status, 10);
    out.append(" ").append(reason_phrase(status)).append(closing_ ? "\r\nConnection: close\r\n" : "\r\n");
    for (const auto& header : headers)
      out.append(header.name).append(": ").append(header.value).append("\r\n");
    return out;
  }

  void send(const HttpResponse& response) override {
    std::string& out = start_head(response.status, response.headers).append("Content-Length: ");
    append_number(out, response.body.size(), 10);
    out += "\r\n\r\n";
    if (request_.method != "HEAD") out += response.body;
    connection_.send(out);
    end_reply();
  }
  void begin_stream(const Headers& headers, std::string_view first_piece) override {
    std::string& out = start_head(200, headers).append("Transfer-Encoding: chunked\r\n\r\n");
    append_http_chunk(out, first_piece);
    connection_.send(out);
  }
  void send_piece(std::string_view piece, bool last) override {
    std::string& out = empty_write_buffer();
    append_http_chunk(out, piece);
    if (last) out += "0\r\n\r\n";
    connection_.send(out);
    if (last) end_reply();
  }
  std::size_t backlog_bytes() const override { return connection_.unsent(); }

  void end_reply() {
    if (closing_ || parser_->kept_bytes() > 0) return after_reply_.set(Loop::now());
    answering_ = false;
    parser_->next();
  }

  // Closes, or takes up a request that was sent ahead, once the reply has gone.
  void after_reply() {
    if (connection_.unsent() > 0) return after_reply_.set(Loop::now() + std::chrono::milliseconds(1));
    if (closing_) return leave();
    answering_ = false;
    parser_->next();
    on_bytes({}, Loop::now());
  }

  void leave() {
    connection_.close();
    after_reply_.cancel();
    responder_.reset();
    server_.retire(*this);
  }

  Server& server_;
  Connection connection_;
  Timer after_reply_;
  std::unique_ptr<HttpParser> parser_ = HttpParser::for_requests(*this);
  HttpRequest request_;
  bool answering_ = false, closing_ = false, too_large_ = false;
  std::unique_ptr<Responder> responder_;
};

Server::Server(Loop& loop, Options options, MakeResponder make_responder)
    : loop_(loop),
      options_(std::move(options)),
      make_responder_(std::move(make_responder)),
      listener_(listen_on(options_.host, options_.port)),
      burial_(loop, [this] { retired_.clear(); }),
      accept_again_(loop, [this] { on_ready(); }) {
  loop_.poller().await(listener_.get(), Poller::Readiness::readable, *this);
}

Server::~Server() {
  loop_.poller().close(std::move(listener_));
}

void Server::on_ready() {
  constexpr int most_at_once = 64;
  for (int taken = 0; taken < most_at_once; ++taken) {
    Descriptor socket(::accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!socket && errno == EAGAIN) break;
    // Most likely out of files: trying again at once would only spin.
    if (!socket) return accept_again_.set(Loop::now() + std::chrono::milliseconds(10));
    auto peer = std::make_unique<Peer>(*this, std::move(socket));
    const Peer* key = peer.get();
    peers_.emplace(key, std::move(peer));
  }
  loop_.poller().await(listener_.get(), Poller::Readiness::readable, *this);
}

void Server::retire(Peer& peer) {
  retired_.push_back(std::move(peers_.extract(&peer).mapped()));
  burial_.set(Loop::now());
}

}  // namespace wattmark::net
