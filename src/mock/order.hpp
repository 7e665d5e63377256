#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

namespace wattmark::mock {

constexpr std::uint32_t max_output_tokens = 1'000'000;

// What a generation request asks for.
struct Order {
  bool chat = true, stream = false, stream_usage = false;
  std::uint64_t prompt_tokens = 0;  // One per word, or per id of a tokenized prompt.
  std::optional<std::uint32_t> output_tokens;
};

// The order, or what is wrong with the body.
std::variant<Order, std::string> read_order(const std::string& body, bool chat);

}  // namespace wattmark::mock
