#include "net/server.hpp"

#include <fmt/core.h>
#include <netinet/in.h>

#include <cerrno>

#include "base/digits.hpp"
#include "base/error.hpp"
#include "net/connection.hpp"
#include "net/server_reader.hpp"

namespace wattmark::net {
namespace {

constexpr std::size_t max_batch_bytes = std::size_t{64} << 10;

void append_header_lines(std::string& out, const Headers& headers) {
  for (const auto& header : headers) out.append(header.name).append(": ").append(header.value).append("\r\n");
}

}  // namespace

std::vector<Descriptor> listen_on(const std::string& host, std::uint16_t& port, std::size_t count) {
  SocketAddress address = resolve(host, port).front();
  auto* raw = reinterpret_cast<sockaddr*>(&address.storage);
  std::vector<Descriptor> sockets;
  while (sockets.size() < count) {
    const int socket =
        sockets.emplace_back(::socket(raw->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)).get();
    const auto enable = [socket](int option) {
      const int on = 1;
      ::setsockopt(socket, SOL_SOCKET, option, &on, sizeof on);
    };
    enable(SO_REUSEADDR);
    enable(SO_TIMESTAMPNS);
    // The first binds unshared, or it could join another process on this port and take half its requests.
    if (sockets.size() > 1) enable(SO_REUSEPORT);
    const bool bound = ::bind(socket, raw, address.length) == 0;
    if (bound && count > 1) enable(SO_REUSEPORT);
    if (!bound || ::listen(socket, 65535) != 0) {
      throw Failure(fmt::format("cannot listen on {} port {}: {}", host, port, errno_text(errno)),
                    "choose another with --port, or 0 for any free one");
    }
    ::getsockname(socket, raw, &address.length);
  }
  port = ntohs(reinterpret_cast<sockaddr_in*>(raw)->sin_port);  // It lies at the same place for IPv6.
  return sockets;
}

class Server::Peer final : Connection::Listener, Reply {
 public:
  Peer(Server& server, Descriptor socket)
      : server_(server),
        connection_(server.loop_, *this),
        after_reply_(server.loop_, [this] { after_reply(); }),
        reader_(server.options_.max_body_bytes),
        responder_(server.make_responder_(*this)) {
    connection_.adopt(std::move(socket));
  }

  void write(std::string_view bytes) { connection_.send(bytes); }

  // A request that is already on its way gets a moment to arrive.
  void leave_if_idle() {
    if (stage_ == Stage::reading) after_reply_.set(Loop::now() + std::chrono::milliseconds(100));
  }

 private:
  enum class Stage : std::uint8_t { reading, answering, answered, lingering };

  void on_bytes(std::string_view bytes, Instant arrived) override {
    if (closing_) return;
    const bool whole = reader_.feed(bytes);
    if (stage_ != Stage::reading) return connection_.pause_reading(reader_.kept_bytes() > max_head_bytes);
    if (reader_.refusal()) return refuse(*reader_.refusal());
    if (!whole) {
      if (reader_.take_expectation()) write("HTTP/1.1 100 Continue\r\n\r\n");
      return;
    }
    stage_ = Stage::answering;
    responder_->on_request(reader_.request(), arrived);
    take_request_body();
  }
  void on_disconnect(const Disconnect& /*why*/) override { leave(); }
  void on_drained() override {
    if (stage_ == Stage::answered) return after_reply();
    responder_->on_drained();
  }

  void refuse(const RequestReader::Refusal& refusal) {
    take_request_body();
    const auto& word = server_.options_.refusal;
    send(word ? word(refusal.status, refusal.problem)
              : HttpResponse{refusal.status, {}, std::string(refusal.problem) + "\n"});
  }

  // All of the head but the caller's headers and the blank line.
  std::string& start_head(int status, std::optional<std::uint64_t> length) {
    closing_ = server_.draining_ || !reader_.keep_alive();
    chunked_ = !length && reader_.takes_chunks();
    std::string& out = server_.batch_for(*this).append("HTTP/1.1 ");
    append_digits(out, status);
    out.append(" ").append(reason_phrase(status)).append(closing_ ? "\r\nConnection: close\r\n" : "\r\n");
    if (chunked_) out += "Transfer-Encoding: chunked\r\n";
    if (length) {
      append_digits(out.append("Content-Length: "), *length) += "\r\n";
    }
    return out;
  }

  void add_piece(std::string_view piece, bool last) {
    std::string& out = server_.batch_for(*this);
    if (!chunked_) {
      out += piece;
    } else if (!piece.empty()) {
      append_digits(out, piece.size(), 16);
      out.append("\r\n").append(piece).append("\r\n");
    }
    if (chunked_ && last) out += "0\r\n\r\n";
  }

  void send(const HttpResponse& response) override {
    std::string& out = start_head(response.status, response.body.size());
    append_header_lines(out, response.headers);
    out += "\r\n";
    send_piece(reader_.request().method == "HEAD" ? std::string_view() : response.body, true);
  }
  void begin_stream(const Headers& headers, std::string_view first_piece) override {
    std::string& out = start_head(200, std::nullopt);
    append_header_lines(out, headers);
    out += "\r\n";
    send_piece(first_piece, false);
  }
  void send_piece(std::string_view piece, bool last) override {
    add_piece(piece, last);
    server_.flush();
    if (last) end_reply();
  }
  void begin_relay(int status, std::string_view header_lines, std::optional<std::uint64_t> length) override {
    start_head(status, length).append(header_lines).append("\r\n");
  }
  void relay(std::string_view piece, bool last) override {
    if (last || server_.batch_.size() + piece.size() > max_batch_bytes) return send_piece(piece, last);
    add_piece(piece, false);
    server_.flush_soon_.set({});
  }
  void abort() override {
    server_.flush();
    connection_.close();
    closing_ = true;
    stage_ = Stage::lingering;
    after_reply_.set(Loop::now());
  }
  std::string take_request_body() override { return std::exchange(reader_.request().body, {}); }
  std::size_t backlog_bytes() const override { return connection_.unsent(); }

  void end_reply() {
    stage_ = Stage::answered;
    if (connection_.unsent() > 0) return;
    // The responder may be the caller, so it can be neither destroyed nor given a request now.
    if (closing_ || server_.draining_ || reader_.kept_bytes() > 0) return after_reply_.set(Loop::now());
    stage_ = Stage::reading;
    reader_.next();
  }

  // Closes, or takes up a request that was sent ahead, once the reply has gone.
  void after_reply() {
    if (stage_ == Stage::answering || connection_.unsent() > 0) return;
    if (stage_ == Stage::reading && reader_.has_begun()) return;
    if (stage_ == Stage::answered && reader_.refusal() && closing_) return linger();
    if (closing_ || server_.draining_) return leave();
    stage_ = Stage::reading;
    reader_.next();
    connection_.pause_reading(false);
    on_bytes({}, Loop::now());
  }

  // Closing with bytes unread resets the connection, and a client that is still sending would lose the
  // refusal.
  void linger() {
    stage_ = Stage::lingering;
    connection_.finish_sending();
    after_reply_.set(Loop::now() + std::chrono::seconds(5));
  }

  void leave() {
    if (server_.batch_owner_ == this) server_.flush();
    connection_.close();
    after_reply_.cancel();
    responder_.reset();
    server_.retire(*this);
  }

  Server& server_;
  Connection connection_;
  Timer after_reply_;
  RequestReader reader_;
  Stage stage_ = Stage::reading;
  bool closing_ = false, chunked_ = false;
  std::unique_ptr<Responder> responder_;
};

Server::Server(Loop& loop, Options options, MakeResponder make_responder, Descriptor listener)
    : loop_(loop),
      options_(std::move(options)),
      make_responder_(std::move(make_responder)),
      listener_(listener ? std::move(listener) : std::move(listen_on(options_.host, options_.port).front())),
      burial_(loop, [this] { retired_.clear(); }),
      accept_again_(loop, [this] { on_ready(); }),
      flush_soon_(loop, [this] { flush(); }) {
  loop_.poller().await(listener_.get(), Poller::Readiness::readable, *this);
}

Server::~Server() {
  if (listener_) loop_.poller().close(std::move(listener_));
}

void Server::drain() {
  if (std::exchange(draining_, true)) return;
  accept_some();
  accept_again_.cancel();
  loop_.poller().close(std::move(listener_));
  for (const auto& [key, peer] : peers_) peer->leave_if_idle();
}

void Server::on_ready() {
  // Most likely out of files: trying again at once would only spin.
  if (!accept_some()) return accept_again_.set(Loop::now() + std::chrono::milliseconds(10));
  loop_.poller().await(listener_.get(), Poller::Readiness::readable, *this);
}

bool Server::accept_some() {
  constexpr int most_at_once = 64;
  for (int taken = 0; taken < most_at_once; ++taken) {
    Descriptor socket(::accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!socket) return errno == EAGAIN;
    auto peer = std::make_unique<Peer>(*this, std::move(socket));
    const Peer* key = peer.get();
    peers_.emplace(key, std::move(peer));
  }
  return true;
}

void Server::retire(Peer& peer) {
  retired_.push_back(std::move(peers_.extract(&peer).mapped()));
  burial_.set(Loop::now());
}

std::string& Server::batch_for(Peer& peer) {
  if (batch_owner_ != &peer) flush();
  batch_owner_ = &peer;
  return batch_;
}

void Server::flush() {
  if (batch_owner_ == nullptr) return;
  std::exchange(batch_owner_, nullptr)->write(batch_);
  batch_.clear();
  if (batch_.capacity() > 4 * max_batch_bytes) batch_.shrink_to_fit();
}

}  // namespace wattmark::net
