#pragma once

#include <optional>

#include "base/time.hpp"
#include "net/event_stream.hpp"

namespace wattmark::mesh {

// Times the tokens of a stream as it passes, by looking for a few keys instead of parsing each event.
class StreamMeter final : net::EventStream::Listener {
 public:
  void feed(std::string_view bytes, Instant arrived);
  void reset();

  // An event with only a role has no token.
  std::optional<Instant> first_token_at() const { return first_at_; }
  // Empty with fewer than two tokens.
  std::optional<Duration> time_per_token() const;
  // Without usage, each event with text counts as one token.
  bool has_usage() const { return usage_tokens_.has_value(); }
  bool is_between_events() const { return line_ends_ >= 2; }

 private:
  void on_event(std::string_view data, bool is_error) override;
  bool carries_text(std::string_view event);

  net::EventStream events_;
  Instant arrived_, last_at_;
  std::optional<Instant> first_at_;
  std::optional<std::int64_t> usage_tokens_;
  std::int64_t text_events_ = 0;
  std::size_t text_at_ = 0, text_key_ = 0;
  int line_ends_ = 2;
  bool overflowed_ = false;
};

}  // namespace wattmark::mesh
