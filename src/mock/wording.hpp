#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "mock/order.hpp"

namespace wattmark::mock {

// The JSON of one reply, in the shape that vLLM gives it.
class Wording {
 public:
  // The order's output length must be set. `model_json` is a JSON string.
  void begin(const Order& order, std::uint64_t id, std::string_view model_json);

  void append_opening_event(std::string& out) const;
  void append_token_event(std::string& out, std::uint32_t index) const;
  void append_closing_events(std::string& out) const;
  std::string whole_reply() const;

 private:
  void append_usage(std::string& out) const;

  Order order_;
  std::string envelope_;  // Up to the list of choices.
};

}  // namespace wattmark::mock
