#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "workload/transcript.hpp"

namespace wattmark::workload {

// The prompts of an agentic trace as a tree of shared prefixes. Each request repeats nearly all of the one
// before, so this takes a small part of the file's size. A block keeps the role that it was first given, and
// so reads the same in every prompt.
class BlockTree {
 public:
  using Index = std::uint32_t;
  static constexpr Index root = 0;  // The empty prompt.

  struct Block {
    std::uint64_t id = 0;
    Index parent = root;
    std::uint32_t depth = 0;
    Role role = Role::system;
  };

  struct Insertion {
    Index last = root;
    std::uint32_t known_blocks = 0;  // Leading blocks that were already there.
  };

  // New blocks are the system's up to `system_blocks`. After that, up to `reply_blocks` are the assistant's
  // if they follow the user's, and the rest are the user's.
  Insertion insert(std::span<const std::uint64_t> ids, std::uint32_t system_blocks,
                   std::uint32_t reply_blocks);

  const Block& operator[](Index index) const { return blocks_[index]; }
  // From the first block to `last`.
  std::vector<Index> path_to(Index last) const;

 private:
  Index child_of(Index parent, std::uint64_t id) const;

  std::vector<Block> blocks_{1};
  // Most blocks are stored right after their parent; these are the others.
  std::map<std::pair<Index, std::uint64_t>, Index> branches_;
};

}  // namespace wattmark::workload
