#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wattmark::mock {

// A misbehaviour that the user asked for.
struct Fault {
  enum class Kind : std::uint8_t { none, stall, refuse, die };

  Kind kind = Kind::none;
  std::optional<std::uint32_t> after_tokens;
  int status = 503;
  std::uint32_t every = 1;
  std::optional<std::uint32_t> count;
  bool health = false;  // Whether /health fails too.

  std::uint64_t seen = 0, struck = 0;

  bool is_active() const { return kind != Kind::none && (!count || struck < *count); }
  // Call once for each request.
  bool strikes() {
    if (!is_active() || ++seen % every != 0) return false;
    ++struck;
    return true;
  }
  std::uint32_t tokens_before() const { return after_tokens.value_or(kind == Kind::die ? 1 : 0); }
};

// The body of POST /fault. Throws Refusal.
Fault read_fault(std::string_view body);
std::string fault_json(const Fault& fault);

}  // namespace wattmark::mock
