#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/json.hpp"

namespace wattmark::workload {

// One JSON object of a user's file. Each accessor is empty for a missing or null field, and throws an
// InputError that names the object's line for a field of the wrong kind.
class Entry {
 public:
  // An object at the top of the file, its text, and where that begins.
  struct Origin {
    const json::value& root;
    std::string_view text;
    const Location& where;
  };

  Entry(const json::value& value, const Origin& origin) : value_(&value), origin_(&origin) {}

  const json::object& fields() const { return value_->get_object(); }
  const json::value* find(std::string_view key) const { return member(*value_, key); }
  bool has(std::string_view key) const { return find(key) != nullptr; }

  std::optional<std::string_view> text(std::string_view key) const;
  std::optional<double> number(std::string_view key) const;
  std::optional<double> non_negative(std::string_view key) const;
  std::optional<std::uint32_t> tokens(std::string_view key, std::uint32_t least) const;
  // A string or a number, as text.
  std::optional<std::string> name(std::string_view key) const;
  // These two are empty for a missing list too.
  std::vector<std::uint64_t> ids(std::string_view key) const;
  std::vector<Entry> objects(std::string_view key) const;

  void require(std::string_view key) const;
  // Scans the text for a nested object: for errors, not for every entry.
  Location where() const;
  [[noreturn]] void reject(std::string problem, std::string remedy) const;

 private:
  const json::array* list(std::string_view key) const;
  [[noreturn]] void reject_value(std::string_view key, const json::value& found,
                                 std::string_view wanted) const;

  const json::value* value_;
  const Origin* origin_;
};

// A file of JSON objects: one a line, one after another, or in one list. One is held parsed at a time.
class EntryFile {
 public:
  explicit EntryFile(std::string path);

  const std::string& path() const { return path_; }
  std::string sha256() const;
  // Stops when `visit` returns false. Throws InputError at bad JSON, or if there are no entries.
  void for_each(const std::function<bool(const Entry&)>& visit) const;

 private:
  std::string path_, text_;
};

}  // namespace wattmark::workload
