#pragma once

#include <map>
#include <memory>
#include <string>

#include "mock/order.hpp"
#include "mock/transfers.hpp"
#include "net/loop.hpp"

namespace wattmark::mock {

// A claim is POST /transfer on the prefill worker's bootstrap port, with the key on the body's first line and
// the terms after it. The reply comes when the transfer ends: the cached tokens, or the problem in plain
// text.
constexpr std::string_view claim_path = "/transfer";
constexpr std::string_view claim_header = "X-Wattmark-Transfer";  // Tells that reply from any other server's.

// A decode worker's connections to prefill workers, kept open from one claim to the next.
class Claims {
 public:
  class Line;

  Claims(net::Loop& loop, bool loopback_only);
  ~Claims();

  // `party` hears the outcome later, from the loop. Throws Refusal if the address cannot be used.
  Line& send(const Handoff& handoff, Transfers::Party& party);
  static void withdraw(Line& line);

 private:
  struct Source;
  Source& source_of(const Handoff& handoff);

  net::Loop& loop_;
  bool loopback_only_;
  std::map<std::pair<std::uint16_t, std::string>, std::unique_ptr<Source>> sources_;
};

}  // namespace wattmark::mock
