#pragma once

#include <cstdint>

#include "base/random.hpp"
#include "load/plan.hpp"

// Runs that follow one another on a server must not find each other's prompts in its cache.
namespace wattmark::load {

constexpr std::uint32_t max_repeats = 1000;

// Of the run with this number, from 1. The first keeps the seed, and every one fits a matrix's `seed`.
inline std::uint64_t seed_of_run(std::uint64_t seed, std::uint32_t number) {
  return number == 1 ? seed : derive_seed({seed, number}) >> 12;
}

// A seed does not change a user's own text, so each pass over it gets a marker.
inline void mark_every_pass(workload::Spec& spec) {
  if (!spec.file.empty() && spec.cache_bust == workload::CacheBust::repeats)
    spec.cache_bust = workload::CacheBust::always;
}

}  // namespace wattmark::load
