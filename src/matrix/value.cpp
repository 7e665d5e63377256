#include "matrix/value.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "base/text.hpp"

namespace wattmark::matrix {

std::string Value::text(const Variables& placeholders) const {
  if (node_->kind != yaml::Kind::scalar) throw refusal("give a single value");
  return reading_->expand(node_->text, line_, placeholders);
}

std::string Value::path() const {
  const std::string given = text();
  if (given.starts_with("~/")) return reading_->expand("${HOME}", line_, {}) + given.substr(1);
  const auto beside = std::filesystem::path(where().file).parent_path() / given;
  std::error_code unreadable;
  const std::filesystem::path found =
      std::filesystem::exists(beside, unreadable) ? beside : std::filesystem::path(given);
  // Absolute, so that a case is the same from whichever folder it is run.
  return std::filesystem::exists(found, unreadable)
             ? std::filesystem::absolute(found).lexically_normal().string()
             : given;
}

double Value::number(Limits limits) const {
  const auto value = parse_double(text());
  if (value && *value >= limits.min && *value <= limits.max) return *value;
  throw refusal(fmt::format("give a number from {} to {}", limits.min, limits.max));
}

double Value::whole_number(Limits limits) const {
  const auto value = parse_double(text());
  if (value && *value >= limits.min && *value <= limits.max && *value == std::floor(*value)) return *value;
  throw refusal(fmt::format("give a whole number from {} to {}", limits.min, limits.max));
}

bool Value::boolean() const {
  const std::string word = lowered(text());
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  throw refusal("give true or false");
}

std::size_t Value::choice(const std::vector<std::string>& words) const {
  const auto found = std::ranges::find(words, lowered(text()));
  if (found == words.end()) throw refusal("give one of " + joined(words, ", "));
  return found - words.begin();
}

std::vector<Value> Value::items() const {
  if (node_->kind != yaml::Kind::list) return {*this};
  std::vector<Value> values;
  values.reserve(node_->items.size());
  for (const yaml::Node* item : node_->items) values.emplace_back(*reading_, key_, *item, item->line);
  return values;
}

json::value Value::as_json() const {
  // Also charges maps and lists to the limit on resolved size.
  const std::string word = reading_->expand(node_->text, line_, {});
  switch (node_->kind) {
    case yaml::Kind::null:
      return nullptr;
    case yaml::Kind::scalar: {
      const bool is_boolean = equal_ignoring_case(word, "true") || equal_ignoring_case(word, "false");
      if (node_->quoted || !(is_boolean || parse_double(word))) return json::string(word);
      if (is_boolean) return boolean();
      const auto whole = parse_integer(word);
      return whole ? json::value(*whole) : json::value(*parse_double(word));
    }
    case yaml::Kind::list: {
      json::array array;
      for (const Value& item : items()) array.push_back(item.as_json());
      return array;
    }
    case yaml::Kind::map:
      break;
  }
  json::object object;
  for (const auto& entry : node_->entries) {
    object[reading_->expand(entry.key, entry.line, {})] =
        Value(*reading_, entry.key, *entry.value, entry.line).as_json();
  }
  return object;
}

json::value Value::as_written() const {
  reading_->spend(sizeof(json::value) + node_->text.size(), line_);
  if (node_->kind == yaml::Kind::null) return nullptr;
  if (node_->kind == yaml::Kind::scalar) return json::string(node_->text);
  json::array parts;
  for (const yaml::Node* item : node_->items)
    parts.push_back(Value(*reading_, key_, *item, line_).as_written());
  for (const auto& entry : node_->entries)
    parts.push_back(json::object{{entry.key, Value(*reading_, key_, *entry.value, line_).as_written()}});
  return parts;
}

InputError Value::refusal(std::string remedy) const {
  const std::string shown = node_->kind == yaml::Kind::map    ? "a map"
                            : node_->kind == yaml::Kind::null ? "empty"
                            : node_->kind == yaml::Kind::list ? (node_->items.empty() ? "empty" : "a list")
                                                              : "'" + printable(node_->text, 60) + "'";
  return {where(), fmt::format("'{}' cannot be {}", printable(key_, 100), shown), std::move(remedy)};
}

}  // namespace wattmark::matrix
