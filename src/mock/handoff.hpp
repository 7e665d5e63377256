#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "mock/order.hpp"

namespace simdjson::dom {
class object;
}

namespace wattmark::mock {

// Checks what the router added to the body for this role and protocol, and fills in the order's hand-off.
// The order's prompts and lengths must have been read. Throws Refusal.
void read_handoff(const simdjson::dom::object& root, const Options& options, std::uint64_t prompt_digest,
                  Order& order);

// A prefill worker's own part of a hand-off.
struct Origin {
  std::string_view engine_id, host;
  std::uint16_t port = 0;
  std::uint32_t rank = 0;
  std::uint64_t request_id = 0;
};

// Adds the terms that decode must have been told. Returns the `kv_transfer_params` of ATOM's reply, and
// nothing for other protocols.
std::string complete_handoff(const Options& options, const Origin& origin, Order& order);

// The first term that differs, in words.
std::string disagreement(std::string_view prefill_terms, std::string_view decode_terms);

}  // namespace wattmark::mock
