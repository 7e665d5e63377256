#include "mesh/prefix_tree.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>

namespace wattmark::mesh {
namespace {

constexpr std::size_t verbatim_characters = 1024, block_characters = 64;
using BlockHash = std::uint32_t;

std::size_t shared_length(std::string_view a, std::string_view b) {
  return b.starts_with(a) ? a.size() : std::ranges::mismatch(a, b).in1 - a.begin();
}

}  // namespace

void make_digest(std::string_view text, std::string& digest) {
  digest = text.substr(0, verbatim_characters);
  for (std::size_t at = verbatim_characters; at + block_characters <= text.size(); at += block_characters) {
    const auto hash =
        static_cast<BlockHash>(std::hash<std::string_view>()(text.substr(at, block_characters)));
    digest.append(reinterpret_cast<const char*>(&hash), sizeof hash);
  }
}

std::size_t digest_characters(std::size_t bytes) {
  if (bytes <= verbatim_characters) return bytes;
  return verbatim_characters + (bytes - verbatim_characters) / sizeof(BlockHash) * block_characters;
}

std::size_t PrefixTree::match(std::string_view digest) const {
  std::size_t matched = 0;
  for (const Node* node = &root_; matched < digest.size();) {
    const std::size_t child = node->initials.find(digest[matched]);
    if (child == std::string::npos) break;
    node = &*node->children[child];
    const std::size_t shared = shared_length(node->label, digest.substr(matched));
    matched += shared;
    if (shared < node->label.size()) break;
  }
  return digest_characters(matched);
}

void PrefixTree::insert(std::string_view digest, std::size_t max_characters) {
  Node* node = &root_;
  auto position = nodes_.begin();  // The path gathers at the front, in order.
  for (std::size_t depth = 0; depth < digest.size();) {
    const std::string_view rest = digest.substr(depth);
    Place next;
    if (const std::size_t child = node->initials.find(rest.front()); child == std::string::npos) {
      next = add_child(*node, rest);
    } else {
      next = node->children[child];
      const std::size_t shared = shared_length(next->label, rest);
      if (shared < next->label.size()) next = node->children[child] = split(next, shared);
    }
    nodes_.splice(position, nodes_, next);
    position = std::next(next);
    node = &*next;
    depth += node->label.size();
  }
  // A node costs as much memory as some 200 characters, so many tiny texts need a bound of their own.
  const std::size_t max_nodes = std::max<std::size_t>(max_characters / 512, 4096);
  while (characters_ > max_characters || nodes_.size() > max_nodes) evict_oldest();
}

PrefixTree::Place PrefixTree::add_child(Node& parent, std::string_view label) {
  const std::size_t depth = parent.depth + parent.label.size();
  characters_ += digest_characters(depth + label.size()) - digest_characters(depth);
  parent.initials += label.front();
  return parent.children.emplace_back(nodes_.insert(nodes_.end(), Node{std::string(label), depth, &parent}));
}

PrefixTree::Place PrefixTree::split(Place node, std::size_t length) {
  const auto upper = nodes_.insert(
      nodes_.end(),
      Node{node->label.substr(0, length), node->depth, node->parent, node->label.substr(length, 1), {node}});
  node->label = node->label.substr(length);
  node->depth += length;
  node->parent = &*upper;
  return upper;
}

void PrefixTree::evict_oldest() {
  const Node& leaf = nodes_.back();
  characters_ -= digest_characters(leaf.depth + leaf.label.size()) - digest_characters(leaf.depth);
  const std::size_t child = leaf.parent->initials.find(leaf.label.front());
  leaf.parent->initials.erase(child, 1);
  leaf.parent->children.erase(leaf.parent->children.begin() + static_cast<std::ptrdiff_t>(child));
  nodes_.pop_back();
}

void PrefixTree::clear() {
  root_ = {};
  nodes_.clear();
  characters_ = 0;
}

}  // namespace wattmark::mesh
