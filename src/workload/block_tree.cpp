#include "workload/block_tree.hpp"

namespace wattmark::workload {

BlockTree::Insertion BlockTree::insert(std::span<const std::uint64_t> ids, std::uint32_t system_blocks,
                                       std::uint32_t reply_blocks) {
  Index last = root;
  std::uint32_t known = 0;
  for (; known < ids.size(); ++known) {
    const Index child = child_of(last, ids[known]);
    if (child == root) break;
    last = child;
  }
  const std::uint32_t reply_end = blocks_[last].role == Role::system ? known : known + reply_blocks;
  for (std::uint32_t depth = known + 1; depth <= ids.size(); ++depth) {
    Role role = Role::user;
    if (depth < ids.size() && depth <= reply_end) role = Role::assistant;
    if (depth <= system_blocks && blocks_[last].role == Role::system) role = Role::system;
    const auto added = static_cast<Index>(blocks_.size());
    blocks_.push_back({.id = ids[depth - 1], .parent = last, .depth = depth, .role = role});
    if (added != last + 1) branches_[{last, ids[depth - 1]}] = added;
    last = added;
  }
  return {.last = last, .known_blocks = known};
}

std::vector<BlockTree::Index> BlockTree::path_to(Index last) const {
  std::vector<Index> path(blocks_[last].depth);
  for (Index at = last; at != root; at = blocks_[at].parent) path[blocks_[at].depth - 1] = at;
  return path;
}

BlockTree::Index BlockTree::child_of(Index parent, std::uint64_t id) const {
  const Index next = parent + 1;
  if (next < blocks_.size() && blocks_[next].parent == parent && blocks_[next].id == id) return next;
  const auto branch = branches_.find({parent, id});
  return branch == branches_.end() ? root : branch->second;
}

}  // namespace wattmark::workload
