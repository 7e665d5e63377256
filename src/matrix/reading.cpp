#include "matrix/reading.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/spelling.hpp"
#include "base/text.hpp"

namespace wattmark::matrix {
namespace {

// Every case gets its own copy of the defaults, so a small file can resolve to a great deal.
constexpr std::size_t max_resolved_bytes = 256 * mebibyte;
constexpr std::size_t bytes_per_value = 32;
constexpr std::size_t most_searched_keys = 32;

bool is_variable_name(std::string_view name) {
  return !name.empty() &&
         std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

}  // namespace

Location Reading::at(std::size_t line) const {
  return line == command_line ? Location{"the command line"} : Location{file_, line};
}

Section& Reading::declare(Section& section, std::string_view key) {
  if (const auto found = section.index.find(key); found != section.index.end()) return *found->second;
  home_of_.try_emplace(std::string(key), &section);
  auto inner = std::make_unique<Section>();
  inner->name = section.name.empty() ? std::string(key) : section.name + "." + std::string(key);
  const auto& [own_key, added] = *section.keys.emplace(key, std::move(inner)).first;
  section.index.emplace(own_key, added.get());
  return *added;
}

OpenMap& Reading::open(const yaml::Node& map, const Section& section) {
  OpenMap& opened = maps_[&map];
  if (opened.node != nullptr) return opened;
  opened = {&map, &section, std::vector<OpenMap::Use>(map.entries.size())};
  if (map.entries.size() > most_searched_keys) {
    for (const auto& entry : map.entries) opened.place_of.emplace(entry.key, opened.place_of.size());
  }
  return opened;
}

const yaml::Entry* Reading::look_up(OpenMap& map, std::string_view key, std::string_view why_not) {
  const auto& entries = map.node->entries;
  std::size_t place = entries.size();
  if (map.place_of.empty()) {
    place = std::ranges::find(entries, key, &yaml::Entry::key) - entries.begin();
  } else if (const auto found = map.place_of.find(key); found != map.place_of.end()) {
    place = found->second;
  }
  if (place == entries.size()) return nullptr;
  spend(bytes_per_value, entries[place].line);
  OpenMap::Use& use = map.uses[place];
  use.known = true;
  if (use.why_not.empty()) use.why_not = why_not;
  use.read = use.read || why_not.empty();
  return why_not.empty() ? &entries[place] : nullptr;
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

void Reading::finish(bool overridden) const {
  struct Found {
    const yaml::Entry* entry = nullptr;
    const Section* section = nullptr;
    std::string_view why_not;
  } unknown, idle;
  for (const auto& [node, map] : maps_) {
    for (std::size_t place = 0; place < map.uses.size(); ++place) {
      const yaml::Entry& entry = node->entries[place];
      const OpenMap::Use& use = map.uses[place];
      if (use.read || (use.known && overridden && entry.line != command_line)) continue;
      Found& first = use.known ? idle : unknown;
      if (first.entry == nullptr ||
          std::tie(entry.line, entry.key) < std::tie(first.entry->line, first.entry->key)) {
        first = {&entry, map.section, use.why_not};
      }
    }
  }
  if (unknown.entry != nullptr) throw unknown_key(*unknown.entry, *unknown.section);
  if (deferred_) throw InputError(*deferred_);
  if (idle.entry == nullptr) return;
  throw InputError(at(idle.entry->line),
                   fmt::format("key '{}' has no effect: {}", printable(idle.entry->key, 100), idle.why_not),
                   "remove it");
}

InputError Reading::unknown_key(const yaml::Entry& entry, const Section& section) const {
  std::vector<std::string> known;
  for (const auto& [name, inner] : section.keys) {
    if (name != entry.key) known.push_back(name);
  }
  std::string remedy = unknown_key_remedy(entry.key, known);
  if (section.keys.contains("extra_args") && !remedy.starts_with("rename"))
    remedy = "give the server's own flags in extra_args; otherwise " + remedy;
  const auto home = home_of_.find(entry.key);
  if (home != home_of_.end() && home->second->name != section.name) {
    const bool outward = home->second->name.empty();
    remedy = fmt::format("move it {} '{}', {}", outward ? "out of" : "under",
                         printable(outward ? section.name : home->second->name, 100), remedy);
  } else if (home != home_of_.end()) {
    remedy = "it belongs at another depth; check its indentation";
  }
  return {at(entry.line), fmt::format("unknown key '{}'", printable(entry.key, 100)), remedy};
}

}  // namespace wattmark::matrix
