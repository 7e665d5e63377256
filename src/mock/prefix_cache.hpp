#pragma once

#include <cstdint>
#include <list>
#include <span>
#include <unordered_map>

namespace wattmark::mock {

// Remembers blocks of prompts, and forgets the least recently used. A block's hash covers all before it.
class PrefixCache {
 public:
  explicit PrefixCache(std::size_t max_blocks) : max_blocks_(max_blocks) {}

  // How many leading blocks were there. Afterwards all are, as far as they fit.
  std::size_t use(std::span<const std::uint64_t> blocks);
  void clear();
  std::size_t size() const { return places_.size(); }

 private:
  std::size_t max_blocks_;
  std::list<std::uint64_t> by_recency_;  // Newest first.
  std::unordered_map<std::uint64_t, std::list<std::uint64_t>::iterator> places_;
};

}  // namespace wattmark::mock
