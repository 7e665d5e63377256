#include "matrix/reading.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace wattmark::matrix {
namespace {

// Every case gets its own copy of the defaults, so a small file can resolve to a great deal.
constexpr std::size_t max_resolved_bytes = 256 * mebibyte;
constexpr std::size_t bytes_per_value = 32;

bool is_variable_name(std::string_view name) {
  return !name.empty() &&
         std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

}  // namespace

const yaml::Entry* Reading::look_up(const yaml::Node& map, std::string_view key, const std::string& block,
                                    const std::string& why_not) {
  const auto [found, fresh] = keys_.try_emplace(&map);
  auto& keys = found->second.uses;
  if (fresh) {
    found->second.block = block;
    for (const auto& entry : map.entries) keys[entry.key].entry = &entry;
  }
  KeyUse& use = keys[std::string(key)];
  if (!use.known) block_of_.try_emplace(std::string(key), block);
  use.known = true;
  if (use.entry == nullptr) return nullptr;
  spend(bytes_per_value, use.entry->line);
  if (!why_not.empty()) {
    use.why_not = why_not;
    return nullptr;
  }
  use.read = true;
  return use.entry;
}

std::string Reading::expand(std::string_view text, std::size_t line, const Variables& placeholders) {
  if (text.find('\0') != std::string_view::npos)
    throw InputError(at(line), "a value holds a NUL byte", "remove it");
  spend(bytes_per_value + text.size(), line);
  std::string expanded;
  for (auto open = text.find("${"); open != std::string_view::npos; open = text.find("${")) {
    const auto close = text.find('}', open);
    const auto name = close == std::string_view::npos ? "" : text.substr(open + 2, close - open - 2);
    if (!is_variable_name(name)) {
      throw InputError(at(line), "'${' does not start a variable",
                       "write ${NAME}; there is no form with a default");
    }
    const auto placeholder = placeholders.find(name);
    const std::string value = placeholder != placeholders.end() ? placeholder->second : variable(name, line);
    spend(value.size(), line);
    expanded.append(text.substr(0, open)).append(value);
    text.remove_prefix(close + 1);
  }
  return expanded.append(text);
}

std::string Reading::variable(std::string_view name, std::size_t line) {
  const auto found = host_.environment.find(name);
  if (found == host_.environment.end()) {
    throw InputError(at(line), fmt::format("the environment variable {} is not set", printable(name, 100)),
                     "export it, or write the value here");
  }
  const auto value = trimmed(found->second);
  if (is_secret_name(name)) secrets_.add(value);
  return std::string(value);
}

void Reading::spend(std::size_t bytes, std::size_t line) {
  spent_bytes_ += bytes;
  if (spent_bytes_ <= max_resolved_bytes) return;
  throw InputError(at(line),
                   fmt::format("the resolved cases pass the limit of {} MiB", max_resolved_bytes / mebibyte),
                   "split the matrix");
}

void Reading::defer(const InputError& error) {
  if (!deferred_) deferred_ = error;
}

void Reading::finish() const {
  const auto first_where = [this](auto is_wanted) {
    std::pair<const KeyUse*, const Keys*> first;
    const auto place = [](const KeyUse& use) { return std::tie(use.entry->line, use.entry->key); };
    for (const auto& [map, keys] : keys_) {
      for (const auto& [name, use] : keys.uses) {
        if (use.entry == nullptr || !is_wanted(use)) continue;
        if (first.first == nullptr || place(use) < place(*first.first)) first = {&use, &keys};
      }
    }
    return first;
  };
  if (const auto [use, keys] = first_where([](const KeyUse& key) { return !key.known; }); use != nullptr) {
    throw unknown_key(*use->entry, *keys);
  }
  if (deferred_) throw InputError(*deferred_);
  if (const KeyUse* use = first_where([](const KeyUse& key) { return !key.read; }).first) {
    throw InputError(at(use->entry->line),
                     fmt::format("key '{}' has no effect: {}", use->entry->key, use->why_not), "remove it");
  }
}

InputError Reading::unknown_key(const yaml::Entry& entry, const Keys& keys) const {
  std::vector<std::string> known;
  for (const auto& [name, use] : keys.uses) {
    if (use.known) known.push_back(name);
  }
  std::string remedy = fmt::format("rename it to '{}' or remove it", nearest_word(entry.key, known));
  if (const auto home = block_of_.find(entry.key); home != block_of_.end() && home->second != keys.block) {
    const bool outward = home->second.empty();
    remedy = fmt::format("move it {} '{}', {}", outward ? "out of" : "under",
                         printable(outward ? keys.block : home->second, 100), remedy);
  }
  return {at(entry.line), fmt::format("unknown key '{}'", printable(entry.key, 100)), remedy};
}

}  // namespace wattmark::matrix
