#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace wattmark::net {

constexpr std::size_t max_head_bytes = std::size_t{64} << 10;

// Views are valid only during the call.
class MessageEvents {
 public:
  virtual ~MessageEvents() = default;
  virtual void on_request_line(std::string_view /*method*/, std::string_view /*target*/) {}
  virtual void on_status(int /*status*/) {}
  // Not called for trailers, which must never pass for headers.
  virtual void on_header(std::string_view name, std::string_view value) = 0;
  // `version` is 10 or 11.
  virtual void on_head_end(int /*version*/) {}
  // A piece of the body, without any chunk framing.
  virtual void on_body(std::string_view piece) = 0;
};

// Reads HTTP/1.1 messages from bytes cut anywhere. It passes over 1xx replies.
class HttpParser {
 public:
  enum class State : std::uint8_t { reading, done, malformed };

  static std::unique_ptr<HttpParser> for_requests(MessageEvents& events);
  static std::unique_ptr<HttpParser> for_responses(MessageEvents& events);
  virtual ~HttpParser() = default;

  // Bytes past the end of a message are kept for the next one.
  virtual State feed(std::string_view bytes) = 0;
  // The peer closed, which ends a body that has no stated length.
  virtual State finish() = 0;
  // Starts on the next message.
  virtual void next() = 0;
  virtual void drop_kept_bytes() = 0;

  virtual std::size_t kept_bytes() const = 0;
  virtual bool keep_alive() const = 0;
  virtual std::string error() const = 0;
};

}  // namespace wattmark::net
