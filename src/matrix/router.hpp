#pragma once

#include <span>

#include "matrix/pool.hpp"

namespace wattmark::matrix {

// A case's router, before its workers are placed.
struct Router {
  Invocation invocation;  // With a word ${WORKER_ARGS} or ${WORKER_URLS} where they go.
  std::size_t program_words = 0;
  std::optional<std::uint16_t> port, prometheus_port;
};

// How prefill hands over to decode: "atom", "vllm" or "sglang".
std::string read_protocol(const Block& router, Engine engine);

// `api_key` is the one that the workers ask for, if any.
Router read_router(const Block& settings, const Block& router, std::span<const Pool> pools,
                   const Serving& serving, const std::string& api_key, const Case& resolved);

Role place_router(const Router& router, std::span<const Role> workers, PhaseKind phase);

}  // namespace wattmark::matrix
