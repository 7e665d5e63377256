#include "matrix/block.hpp"

#include <map>

#include "base/text.hpp"

namespace wattmark::matrix {

Block::Block(Reading& reading, const std::optional<Value>& map) : reading_(&reading) {
  if (!map || map->node().kind == yaml::Kind::null) return;
  if (map->node().kind != yaml::Kind::map) throw map->refusal("give it indented 'key: value' lines");
  maps_.push_back(&map->node());
}

Block Block::under(const Block& upper) const {
  Block both = upper;
  both.maps_.insert(both.maps_.begin(), maps_.begin(), maps_.end());
  return both;
}

Block Block::only_if(bool applies, const std::string& why_not) const {
  Block narrowed = *this;
  if (!applies && why_not_.empty()) narrowed.why_not_ = why_not;
  return narrowed;
}

Block Block::block(std::string_view key) const {
  Block inner(*reading_);
  // Opened even where it does not apply, so that the key without effect is named, not the block around it.
  for (const yaml::Node* map : maps_) {
    if (const auto* entry = reading_->look_up(*map, key, name_, {})) {
      inner = inner.under(Block(*reading_, Value(*reading_, entry->key, *entry->value, entry->line)));
    }
  }
  inner.name_ = name_.empty() ? std::string(key) : name_ + "." + std::string(key);
  inner.why_not_ = why_not_;
  return inner;
}

std::optional<Value> Block::get(std::string_view key) const {
  std::optional<Value> value;
  for (const yaml::Node* map : maps_) {
    if (const auto* entry = reading_->look_up(*map, key, name_, why_not_)) {
      value = Value(*reading_, entry->key, *entry->value, entry->line);
    }
  }
  return value && !is_blank(*value) ? value : std::nullopt;
}

bool Block::is_blank(const Value& value) const {
  const yaml::Node& node = value.node();
  if (node.kind != yaml::Kind::scalar) return node.kind == yaml::Kind::null;
  if (!node.text.starts_with("${") || !node.text.ends_with('}')) return node.text.empty();
  const auto& environment = reading_->host().environment;
  const auto variable = environment.find(node.text.substr(2, node.text.size() - 3));
  return variable != environment.end() && trimmed(variable->second).empty();
}

std::vector<Value> Block::all() const {
  std::vector<Value> values;
  std::map<std::string_view, std::size_t> place_of;
  for (const yaml::Node* map : maps_) {
    for (const auto& entry : map->entries) {
      if (reading_->look_up(*map, entry.key, name_, why_not_) == nullptr) continue;
      const Value value(*reading_, entry.key, *entry.value, entry.line);
      const auto [place, fresh] = place_of.emplace(entry.key, values.size());
      if (fresh) values.push_back(value);
      values[place->second] = value;
    }
  }
  return values;
}

void Block::read(std::string_view key, std::string& target) const {
  if (const auto value = get(key)) target = value->text();
}

void Block::read(std::string_view key, bool& target) const {
  if (const auto value = get(key)) target = value->boolean();
}

}  // namespace wattmark::matrix
