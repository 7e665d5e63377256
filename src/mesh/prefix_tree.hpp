#pragma once

#include <cstddef>
#include <list>
#include <string>
#include <string_view>
#include <vector>

namespace wattmark::mesh {

// A text as the tree keeps it: the first 1024 characters as they are, then 4 bytes of hash for each whole 64.
// Texts that share a prefix have digests that do, at a sixteenth of the memory and of the time under the
// lock.
void make_digest(std::string_view text, std::string& digest);
// How many characters the first `bytes` of a digest stand for.
std::size_t digest_characters(std::size_t bytes);

// The prompts that one worker was sent, and so probably has in its cache.
class PrefixTree {
 public:
  PrefixTree() = default;
  PrefixTree(const PrefixTree&) = delete;
  PrefixTree& operator=(const PrefixTree&) = delete;

  // The characters that `digest` shares with the closest text in the tree.
  std::size_t match(std::string_view digest) const;
  // Then evicts the least recently used leaves until the tree holds at most `max_characters`.
  void insert(std::string_view digest, std::size_t max_characters);
  void clear();
  std::size_t characters() const { return characters_; }

 private:
  struct Node;
  using Place = std::list<Node>::iterator;
  struct Node {
    std::string label;
    std::size_t depth = 0;  // Digest bytes before the label.
    Node* parent = nullptr;
    std::string initials;  // Of the children's labels.
    std::vector<Place> children;
  };

  Place add_child(Node& parent, std::string_view label);
  Place split(Place node, std::size_t length);
  void evict_oldest();

  Node root_;
  std::list<Node>
      nodes_;  // Latest used first. A parent always comes before its children, so the last is a leaf.
  std::size_t characters_ = 0;
};

}  // namespace wattmark::mesh
