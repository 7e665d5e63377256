#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mock/fault.hpp"

namespace wattmark::mock {

enum class Role : std::uint8_t { regular, prefill, decode };
enum class Protocol : std::uint8_t { sglang, vllm, atom };

constexpr std::string_view name_of(Role role) {
  return role == Role::regular ? "regular" : role == Role::prefill ? "prefill" : "decode";
}
constexpr std::string_view name_of(Protocol protocol) {
  return protocol == Protocol::sglang ? "sglang" : protocol == Protocol::vllm ? "vllm" : "atom";
}

// Where SGLang and vLLM's Mooncake connector look unless told otherwise.
constexpr std::uint16_t usual_bootstrap_port = 8998;

// What each data-parallel rank can do.
struct Capacity {
  double ttft_ms = 20;
  double prefill_ms_per_token = 0;
  double itl_ms = 5;
  double itl_ms_per_request = 0;
  std::optional<std::uint32_t> max_running, max_waiting;
  std::uint64_t cache_tokens = 0;  // 0 turns the prefix cache off.
  std::uint32_t block_tokens = 16;
};

struct Options {
  std::string host = "127.0.0.1";
  std::uint16_t port = 8000;
  std::uint16_t workers = 1;
  std::string model;  // Empty takes the first fixture's, or "mock".
  Role role = Role::regular;
  Protocol protocol = Protocol::sglang;
  std::optional<std::uint16_t> bootstrap_port;
  double handoff_timeout_ms = 30'000;
  std::uint32_t dp_size = 1, tp_size = 1;
  Capacity capacity;
  std::uint32_t default_output_tokens = 64;
  std::optional<std::uint32_t> max_context_tokens;
  Fault fault;
  std::vector<std::string> fixture_files;
};

}  // namespace wattmark::mock
