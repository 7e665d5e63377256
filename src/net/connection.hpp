#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "net/loop.hpp"
#include "net/route.hpp"

namespace wattmark::net {

class TlsSession;

// Why a connection ended.
struct Disconnect {
  enum class Kind {
    closed,       // By the peer, in good order.
    reset,        // Broken after it was made.
    unreachable,  // Never made.
    local_limit,  // This machine ran out of sockets, ports or memory.
    proxy,
    tls,
  };
  Kind kind = Kind::closed;
  std::string message;
};

// A stream of bytes to one peer, through any proxy and TLS. It can be closed and opened again.
// The listener is called only from the loop, and may do anything but destroy the connection.
class Connection final : SocketEvents {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void on_bytes(std::string_view bytes, Instant arrived) = 0;
    virtual void on_disconnect(const Disconnect& why) = 0;
    // What had to be kept back has now all gone.
    virtual void on_drained() {}
  };

  Connection(Loop& loop, Listener& listener);
  ~Connection() override;

  // The route must outlive the connection.
  void connect(const Route& route);
  void adopt(Descriptor socket);
  // What cannot go at once, or is given while still connecting, is kept and sent later.
  void send(std::string_view bytes);
  // While paused, a few more bytes may come, and the peer's leaving may go unnoticed.
  void pause_reading(bool paused);
  // Tells the peer that nothing more will come. Only once all has been sent.
  void finish_sending();
  // Drops what is unsent. The listener hears nothing more.
  void close();

  bool is_closed() const { return stage_ == Stage::closed; }
  bool is_open() const { return stage_ == Stage::open; }
  bool is_paused() const { return paused_; }
  std::size_t unsent() const { return outbox_.size() - outbox_sent_; }

 private:
  enum class Stage : std::uint8_t { closed, connecting, tunnelling, handshaking, open, failing };

  void on_data(std::string_view bytes, Instant arrived) override;
  void on_end(int error) override;
  void on_ready() override;

  void try_next_address(int last_error);
  void finish_connecting();
  void read_tunnel_reply(std::string_view bytes);
  void start_session();
  void decrypt(std::string_view bytes, Instant arrived);
  void become_open();
  void write(std::string_view bytes);
  std::size_t write_some(std::string_view bytes);
  void fail_soon(Disconnect why);
  void fail(const Disconnect& why);

  Listener& listener_;
  Stage stage_ = Stage::closed;
  bool paused_ = false;
  Descriptor socket_;
  std::unique_ptr<TlsSession> tls_;
  Loop& loop_;
  const Route* route_ = nullptr;
  std::size_t address_ = 0, addresses_left_ = 0;
  std::string held_;  // Given before the connection was open.
  std::string outbox_;
  std::size_t outbox_sent_ = 0;
  std::string tunnel_reply_;
  Disconnect failure_;
  Timer failure_timer_;
};

// Raises the soft limit on open files to the hard one, and returns it.
std::uint64_t raise_open_file_limit();

}  // namespace wattmark::net
