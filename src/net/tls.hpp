#pragma once

#include <memory>
#include <string>
#include <string_view>

struct ssl_st;
struct ssl_ctx_st;

namespace wattmark::net {

// Whom a client trusts. Threads share it.
class TlsContext {
 public:
  // An empty `ca_file` trusts the system's authorities. Throws InputError.
  explicit TlsContext(const std::string& ca_file);

 private:
  friend class TlsSession;
  std::unique_ptr<ssl_ctx_st, void (*)(ssl_ctx_st*)> context_;
};

// A client's side of one session. It works on bytes, not on the socket, so reads keep their kernel stamps.
class TlsSession {
 public:
  TlsSession(const TlsContext& context, const std::string& host);

  enum class State { handshaking, open, closed, failed };
  // Takes bytes from the wire and appends what they decrypt to.
  State receive(std::string_view wire, std::string& plain);
  // Only while open.
  void send(std::string_view plain);
  // What must go on the wire after either call.
  std::string take_output();
  const std::string& error() const { return error_; }

 private:
  State fail();

  std::unique_ptr<ssl_st, void (*)(ssl_st*)> session_;
  std::string error_;
};

}  // namespace wattmark::net
