#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "mock/fixture.hpp"
#include "mock/order.hpp"

namespace wattmark::mock {

// The JSON of one reply: a fixture's, or in the shape that vLLM gives it, or SGLang for /generate.
class Wording {
 public:
  Wording(const Order& order, Role role) : order_(order), role_(role) {}

  // Call when the order has been read. `model_json` is a JSON string.
  void begin(std::uint64_t id, std::string_view model_json, const Fixture* canned);
  void set_cached_tokens(std::optional<std::uint64_t> tokens) { cached_tokens_ = tokens; }
  void set_transfer_params(std::string json) { transfer_params_ = std::move(json); }

  void append_opening_events(std::string& out) const;
  // One for each choice.
  void append_token_events(std::string& out, std::uint32_t index) const;
  void append_closing_events(std::string& out) const;
  void append_whole_reply(std::string& out) const;

 private:
  bool is_chat() const { return order_.endpoint == Endpoint::chat; }
  void append_usage(std::string& out) const;
  void append_generated(std::string& out, std::uint32_t choice, std::uint32_t tokens) const;
  void close_reply(std::string& out) const;

  const Order& order_;
  Role role_;
  const Fixture* canned_ = nullptr;
  std::uint64_t id_ = 0;
  std::optional<std::uint64_t> cached_tokens_;
  std::string envelope_;  // Up to the list of choices.
  std::string transfer_params_;
};

}  // namespace wattmark::mock
