#include "records/figure_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include "base/json.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"

namespace wattmark::records {
namespace {

// Far above real use. Aliases and `like` could otherwise make a small file fill the memory.
constexpr std::size_t max_tree_children = 200;
constexpr std::size_t max_tree_values = 100'000;
constexpr std::size_t max_tree_text_bytes = 300;

std::vector<std::string> keys_in(const FigureTree& map) {
  std::vector<std::string> keys;
  keys.reserve(map.children.size());
  for (const FigureTree& child : map.children) keys.push_back(child.key);
  return keys;
}

std::size_t values_in(const FigureTree& tree) {
  std::size_t count = 1;
  for (const FigureTree& child : tree.children) count += values_in(child);
  return count;
}

bool is_tree_key(std::string_view key) {
  return !key.empty() && key.size() <= 64 && std::isalnum(static_cast<unsigned char>(key[0])) != 0 &&
         std::ranges::all_of(key, [](unsigned char c) {
           return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.' || c == ' ';
         });
}

// A slip in a part's name must not add a second load beside the first.
void refuse_new_parts(const FigureTree& loads, const yaml::Node& given, const std::string& file) {
  for (const yaml::Entry& entry : given.entries) {
    if (loads.find(lowered(entry.key))) continue;
    throw InputError({file, entry.line},
                     fmt::format("this profile has no part '{}'", printable(entry.key, 64)),
                     fmt::format("rename it to '{}', or add a new part under extra_loads_w",
                                 nearest_word(entry.key, keys_in(loads))));
  }
}

// Returns how many values it copied.
std::size_t copy_sibling(FigureTree& parent, const std::string& key, const yaml::Entry& like,
                         const std::string& file) {
  const Location where{file, like.line};
  const FigureTree* model = parent.find(lowered(like.value->text));
  if (!model || model->key == key || model->kind != yaml::Kind::map) {
    throw InputError(where, fmt::format("there is no '{}' to copy", printable(like.value->text, 64)),
                     fmt::format("name another entry of {}: {}", parent.key, joined(keys_in(parent), ", ")));
  }
  parent.find(key)->children = model->children;
  return values_in(*model);
}

std::string inline_yaml(const FigureTree& tree) {
  if (tree.kind == yaml::Kind::scalar) {
    const auto number = parse_double(tree.text);
    const bool is_name = tree.key == "revision" || tree.key == "name";
    if (number && !is_name) return fmt::format("{}", *number);
    std::string quoted;
    append_json_string(quoted, tree.text);
    return quoted;
  }
  if (tree.kind == yaml::Kind::map) return "{}";
  std::vector<std::string> items;
  items.reserve(tree.children.size());
  for (const FigureTree& item : tree.children) items.push_back(inline_yaml(item));
  return "[" + joined(items, ", ") + "]";
}

void append_entry(std::string& out, const FigureTree& tree, const FigureTree* base, std::size_t indent);

void append_entries(std::string& out, const FigureTree& map, const FigureTree* base, std::size_t indent) {
  for (const FigureTree& child : map.children)
    append_entry(out, child, base ? base->find(child.key) : nullptr, indent);
  if (base == nullptr) return;
  for (const FigureTree& child : base->children) {
    if (!map.find(child.key)) out += std::string(indent, ' ') + child.key + ": null\n";
  }
}

void append_entry(std::string& out, const FigureTree& tree, const FigureTree* base, std::size_t indent) {
  if (base && base->kind != yaml::Kind::map) base = nullptr;
  std::string entries;
  if (tree.kind == yaml::Kind::map) append_entries(entries, tree, base, indent + 2);
  out += std::string(indent, ' ') + tree.key +
         (entries.empty() ? ": " + inline_yaml(tree) + "\n" : ":\n" + entries);
}

}  // namespace

void FigureTree::overlay(const yaml::Node& node, const std::string& file) {
  std::size_t values_made = 0;
  overlay(node, file, values_made);
}

void FigureTree::overlay(const yaml::Node& node, const std::string& file, std::size_t& values_made) {
  if (++values_made > max_tree_values)
    refuse(fmt::format("the file has more than {} values", max_tree_values), "leave out those not in use");
  if (node.kind != yaml::Kind::map || kind != yaml::Kind::map) children.clear();
  kind = node.kind;
  text = node.text;
  if (text.size() > max_tree_text_bytes || printable(text, 2 * max_tree_text_bytes) != text)
    refuse(fmt::format("{} is not one short line of text", key), "keep it to 300 bytes, on one line");
  const auto check_room = [this] {
    if (children.size() >= max_tree_children)
      refuse(fmt::format("{} has more than {} entries", key, max_tree_children),
             "leave out those not in use");
  };
  for (const yaml::Node* item : node.items) {
    check_room();
    children.push_back({.key = key, .where = {file, item->line}});
    children.back().overlay(*item, file, values_made);
  }
  if (key == "loads_w" && !children.empty()) refuse_new_parts(*this, node, file);
  for (const yaml::Entry& entry : node.entries) {
    const std::string name = lowered(entry.key);
    const Location place{file, entry.line};
    if (!is_tree_key(name)) {
      throw InputError(place, fmt::format("'{}' cannot be a key", printable(name, 64)),
                       "use up to 64 letters, digits, '_', '-' and '.'");
    }
    if (name == "like" && !key.empty()) continue;
    if (entry.value->kind == yaml::Kind::null) {
      // A key left blank is a figure forgotten, not one to remove.
      if (entry.value->text.empty())
        throw InputError(place, fmt::format("{} has no value", name),
                         "give one, or write null to remove the key");
      if (std::erase_if(children, [&](const FigureTree& child) { return child.key == name; }) == 0)
        throw InputError(place, fmt::format("there is no '{}' to remove", name), "check its spelling");
      continue;
    }
    if (!find(name)) {
      check_room();
      children.push_back({.key = name});
    }
    find(name)->where = place;
    for (const yaml::Entry& inner : entry.value->entries) {
      if (lowered(inner.key) == "like") values_made += copy_sibling(*this, name, inner, file);
    }
    find(name)->overlay(*entry.value, file, values_made);
  }
}

std::string FigureTree::to_yaml(const FigureTree* base) const {
  std::string out;
  (key.empty() ? append_entries : append_entry)(out, *this, base, 0);
  return out;
}

const FigureTree* FigureTree::find(std::string_view name) const {
  for (const FigureTree& child : entries()) {
    if (child.key == name) return &child;
  }
  return nullptr;
}

FigureTree* FigureTree::find(std::string_view name) {
  return const_cast<FigureTree*>(std::as_const(*this).find(name));
}

const FigureTree& FigureTree::at(std::string_view name) const {
  if (const FigureTree* child = find(name)) return *child;
  refuse(fmt::format("{} lacks {}", key.empty() ? "the file" : key, name),
         "if it is new, add that key; if it should change a known entry, check its spelling");
}

const std::vector<FigureTree>& FigureTree::entries() const {
  if (kind != yaml::Kind::map)
    refuse(fmt::format("{} must be a map", key.empty() ? "the file" : key), "write it as `key: value` lines");
  return children;
}

const std::vector<FigureTree>& FigureTree::items() const {
  if (kind != yaml::Kind::list) refuse(fmt::format("{} must be a list", key), "write it as [a, b]");
  return children;
}

void FigureTree::allow_only(const std::vector<std::string>& names) const {
  for (const FigureTree& child : entries()) {
    if (std::ranges::find(names, child.key) != names.end()) continue;
    child.refuse(fmt::format("unknown key '{}'", child.key), unknown_key_remedy(child.key, names));
  }
}

const std::string& FigureTree::word() const {
  if (kind != yaml::Kind::scalar || text.empty())
    refuse(fmt::format("{} must be text", key), "give one line");
  return text;
}

double FigureTree::number(const Domain& domain) const {
  const auto value = kind == yaml::Kind::scalar ? parse_double(text) : std::nullopt;
  if (value && *value >= domain.min && *value <= domain.max) return *value;
  refuse(kind == yaml::Kind::scalar ? fmt::format("{} cannot be '{}'", key, printable(text, 40))
                                    : fmt::format("{} must be one number", key),
         fmt::format("give {}", domain.wording));
}

std::uint32_t FigureTree::count(std::uint32_t min) const {
  const std::string wording = fmt::format("a whole number from {} to 1000", min);
  const double value = number({static_cast<double>(min), 1000, wording.c_str()});
  if (value != std::floor(value)) refuse(fmt::format("{} cannot be '{}'", key, text), "give " + wording);
  return static_cast<std::uint32_t>(value);
}

void FigureTree::refuse(const std::string& problem, const std::string& remedy) const {
  throw InputError(where, problem, remedy);
}

}  // namespace wattmark::records
