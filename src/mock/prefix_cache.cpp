#include "mock/prefix_cache.hpp"

#include <algorithm>

namespace wattmark::mock {

std::size_t PrefixCache::use(std::span<const std::uint64_t> blocks) {
  std::size_t hits = 0;
  bool unbroken = true;
  // A block is filed as older than the one before it, so a prompt loses its tail first and no block
  // outlives the prefix that leads to it.
  auto older = by_recency_.begin();
  for (const std::uint64_t block : blocks.first(std::min(blocks.size(), max_blocks_))) {
    const auto [place, is_new] = places_.try_emplace(block);
    unbroken = unbroken && !is_new;
    if (unbroken) ++hits;
    if (is_new) {
      place->second = by_recency_.insert(older, block);
    } else if (place->second == older) {
      ++older;
    } else {
      by_recency_.splice(older, by_recency_, place->second);
    }
  }
  for (; places_.size() > max_blocks_; by_recency_.pop_back()) places_.erase(by_recency_.back());
  return hits;
}

void PrefixCache::clear() {
  places_.clear();
  by_recency_.clear();
}

}  // namespace wattmark::mock
