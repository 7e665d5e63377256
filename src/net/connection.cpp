#include "net/connection.hpp"

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/resource.h>

#include <cerrno>

#include "base/error.hpp"
#include "base/text.hpp"
#include "net/tls.hpp"

namespace wattmark::net {
namespace {

void tune_socket(int socket) {
  const int on = 1;
  ::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  ::setsockopt(socket, SOL_SOCKET, SO_TIMESTAMPNS, &on, sizeof on);
}

bool is_local_limit(int error) {
  return error == EMFILE || error == ENFILE || error == EADDRNOTAVAIL || error == ENOBUFS || error == ENOMEM;
}

}  // namespace

Connection::Connection(Loop& loop, Listener& listener)
    : listener_(listener), loop_(loop), failure_timer_(loop, [this] { fail(std::exchange(failure_, {})); }) {}

Connection::~Connection() {
  close();
}

void Connection::connect(const Route& route) {
  close();
  route_ = &route;
  addresses_left_ = route.addresses().size();
  address_ = route.preferred_address() + addresses_left_ - 1;
  try_next_address(0);
}

void Connection::adopt(Descriptor socket) {
  close();
  socket_ = std::move(socket);
  tune_socket(socket_.get());
  loop_.poller().receive(socket_.get(), *this);
  stage_ = Stage::open;
}

void Connection::try_next_address(int last_error) {
  stage_ = Stage::connecting;
  while (addresses_left_ > 0) {
    --addresses_left_;
    address_ = (address_ + 1) % route_->addresses().size();
    const SocketAddress& address = route_->addresses()[address_];
    if (socket_) loop_.poller().close(std::move(socket_));
    socket_ = Descriptor(::socket(address.storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (socket_) tune_socket(socket_.get());
    if (socket_ &&
        (::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address.storage), address.length) == 0 ||
         errno == EINPROGRESS)) {
      // On loopback it is made already, and the request need not wait for the loop to come round.
      pollfd state{.fd = socket_.get(), .events = POLLOUT};
      if (::poll(&state, 1, 0) == 1 && state.revents == POLLOUT) return finish_connecting();
      return loop_.poller().await(socket_.get(), Poller::Readiness::writable, *this);
    }
    // An address family that this machine lacks says less than what another address answered.
    if (last_error == 0 || (errno != EADDRNOTAVAIL && errno != EAFNOSUPPORT)) last_error = errno;
  }
  const auto& proxy = route_->proxy();
  fail_soon({is_local_limit(last_error) ? Disconnect::Kind::local_limit : Disconnect::Kind::unreachable,
             fmt::format("cannot connect to {}: {}",
                         proxy ? "the proxy " + proxy->authority() : route_->url().authority(),
                         errno_text(last_error))});
}

void Connection::finish_connecting() {
  route_->prefer_address(address_);
  loop_.poller().receive(socket_.get(), *this);
  if (route_->tls() == nullptr) return become_open();
  if (!route_->proxy()) return start_session();
  stage_ = Stage::tunnelling;
  write(route_->tunnel_request());
}

void Connection::read_tunnel_reply(std::string_view bytes) {
  constexpr std::size_t max_reply = 16384;
  tunnel_reply_ += bytes;
  if (tunnel_reply_.find("\r\n\r\n") == std::string::npos && tunnel_reply_.size() < max_reply) return;
  const std::string status = tunnel_reply_.substr(0, tunnel_reply_.find('\r'));
  if (status.starts_with("HTTP/1.") && status.find(" 2") == 8) return start_session();
  fail({Disconnect::Kind::proxy, "the proxy refused the tunnel: " + printable(status)});
}

void Connection::start_session() {
  stage_ = Stage::handshaking;
  tls_ = std::make_unique<TlsSession>(*route_->tls(), route_->url().host);
  write(tls_->take_output());
}

void Connection::become_open() {
  stage_ = Stage::open;
  if (!held_.empty()) send(std::exchange(held_, {}));
}

void Connection::send(std::string_view bytes) {
  if (stage_ != Stage::open) {
    if (stage_ != Stage::closed) held_ += bytes;
  } else if (tls_) {
    tls_->send(bytes);
    write(tls_->take_output());
  } else {
    write(bytes);
  }
}

void Connection::write(std::string_view bytes) {
  if (bytes.empty()) return;
  if (outbox_.empty()) {
    bytes.remove_prefix(write_some(bytes));
    if (bytes.empty()) return;
    loop_.poller().await(socket_.get(), Poller::Readiness::writable, *this);
  }
  outbox_ += bytes;
}

std::size_t Connection::write_some(std::string_view bytes) {
  const ssize_t written = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  if (written >= 0) return written;
  // The reading side reports a broken socket, after any reply that the peer sent before it hung up.
  return errno == EAGAIN || errno == EINTR ? 0 : bytes.size();
}

void Connection::on_ready() {
  if (stage_ == Stage::connecting) {
    int error = 0;
    socklen_t size = sizeof error;
    ::getsockopt(socket_.get(), SOL_SOCKET, SO_ERROR, &error, &size);
    return error == 0 ? finish_connecting() : try_next_address(error);
  }
  outbox_sent_ += write_some(std::string_view(outbox_).substr(outbox_sent_));
  if (unsent() > 0) {
    // A peer that never quite catches up must not make the outbox grow.
    if (outbox_sent_ > unsent()) outbox_.erase(0, std::exchange(outbox_sent_, 0));
    return loop_.poller().await(socket_.get(), Poller::Readiness::writable, *this);
  }
  std::string().swap(outbox_);
  outbox_sent_ = 0;
  listener_.on_drained();
}

void Connection::pause_reading(bool paused) {
  if (stage_ != Stage::open || paused == paused_) return;
  paused_ = paused;
  loop_.poller().pause(socket_.get(), paused);
}

void Connection::finish_sending() {
  if (stage_ == Stage::open) ::shutdown(socket_.get(), SHUT_WR);
}

void Connection::on_data(std::string_view bytes, Instant arrived) {
  if (tls_) return decrypt(bytes, arrived);
  if (stage_ == Stage::tunnelling) return read_tunnel_reply(bytes);
  listener_.on_bytes(bytes, arrived);
}

void Connection::decrypt(std::string_view bytes, Instant arrived) {
  thread_local std::string plain;
  plain.clear();
  const auto state = tls_->receive(bytes, plain);
  write(tls_->take_output());
  if (state == TlsSession::State::open && stage_ == Stage::handshaking) become_open();
  if (state == TlsSession::State::failed) {
    fail_soon({stage_ == Stage::open ? Disconnect::Kind::reset : Disconnect::Kind::tls,
               "TLS failed: " + tls_->error()});
  } else if (state == TlsSession::State::closed) {
    fail_soon({Disconnect::Kind::closed, "the server closed the connection"});
  }
  if (!plain.empty()) listener_.on_bytes(plain, arrived);
}

void Connection::on_end(int error) {
  const std::string how = error == 0 ? "closed the connection" : "broke the connection: " + errno_text(error);
  if (stage_ == Stage::tunnelling) return fail({Disconnect::Kind::proxy, "the proxy " + how});
  if (stage_ == Stage::handshaking)
    return fail({Disconnect::Kind::tls, "during the TLS handshake the server " + how});
  fail({error == 0 ? Disconnect::Kind::closed : Disconnect::Kind::reset, "the server " + how});
}

void Connection::fail_soon(Disconnect why) {
  close();
  stage_ = Stage::failing;
  failure_ = std::move(why);
  failure_timer_.set(Loop::now());
}

void Connection::fail(const Disconnect& why) {
  close();
  listener_.on_disconnect(why);
}

void Connection::close() {
  if (socket_) loop_.poller().close(std::move(socket_));
  stage_ = Stage::closed;
  paused_ = false;
  failure_timer_.cancel();
  tls_.reset();
  for (std::string* buffer : {&held_, &outbox_, &tunnel_reply_}) std::string().swap(*buffer);
  outbox_sent_ = 0;
}

std::uint64_t raise_open_file_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return ::setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

}  // namespace wattmark::net
