#pragma once

#include <string>
#include <string_view>

namespace wattmark::net {

constexpr std::size_t max_event_bytes = std::size_t{1} << 20;

// Reads server-sent events from bytes cut anywhere. An event of one line that comes whole, with LF
// as its line end, is handed on in place.
class EventStream {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    // `is_error`: it came as "event: error", or on an "error:" line as older llama.cpp sends it.
    virtual void on_event(std::string_view data, bool is_error) = 0;
  };

  // False once an event or a line has passed the limit.
  bool feed(std::string_view bytes, Listener& listener);
  // The body ended in good order: an event that lacks only its blank line still counts.
  void finish(Listener& listener);
  void reset();

 private:
  void take_line(std::string_view line, Listener& listener);

  bool in_event_ = false, in_line_ = false, is_error_ = false, is_named_ = false, after_cr_ = false;
  std::string line_, data_;
};

}  // namespace wattmark::net
