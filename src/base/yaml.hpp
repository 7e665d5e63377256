#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/text_file.hpp"

namespace wattmark::yaml {

constexpr std::size_t max_file_bytes = 4 * mebibyte;
// Both count what aliases stand for, so a reader may walk the tree as if it had none.
constexpr std::size_t max_depth = 64;
constexpr std::size_t max_expanded_bytes = 64 * mebibyte;

enum class Kind { null, scalar, list, map };

struct Node;

struct Entry {
  std::string key;
  std::size_t line = 0;
  const Node* value = nullptr;
};

// An alias is the very node of its anchor.
struct Node {
  Kind kind = Kind::null;
  std::size_t line = 0;
  std::string text;
  bool quoted = false;  // Text even if it looks like a number.
  std::vector<const Node*> items;
  std::vector<Entry> entries;  // Own keys in order, then those that `<<` adds. No key is there twice.
};

class Document {
 public:
  // Throws InputError for bad syntax, a repeated key, a second document, or a limit passed.
  Document(std::string_view text, const std::string& file);

  const Node& root() const { return *root_; }

 private:
  std::unique_ptr<std::deque<Node>> nodes_;
  const Node* root_;
};

Document read_file(const std::string& path);

}  // namespace wattmark::yaml
