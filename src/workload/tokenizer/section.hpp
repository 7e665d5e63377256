#pragma once

#include <simdjson.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "workload/tokenizer/pattern.hpp"

namespace wattmark::workload::tokenizer {

// An object of a tokenizer.json. A member of the wrong kind is an InputError that names its path.
// A null member counts as missing.
class Section {
 public:
  Section(simdjson::dom::element element, std::string path, const Location& file);

  std::optional<simdjson::dom::element> find(std::string_view key) const;
  std::optional<Section> child(std::string_view key) const;
  std::vector<Section> children(std::string_view key) const;
  simdjson::dom::object object(std::string_view key) const;
  simdjson::dom::array array(std::string_view key) const;
  std::string_view text(std::string_view key) const;
  std::string_view text_or(std::string_view key, std::string_view fallback) const;
  bool flag_or(std::string_view key, bool fallback) const;
  std::size_t count(std::string_view key) const;

  // The member `pattern`: {"String": ...} or {"Regex": ...}.
  Pattern pattern() const;

  [[noreturn]] void malformed(std::string_view key, std::string_view problem) const;
  // Names the member and its value.
  [[noreturn]] void unsupported(std::string_view key) const;

 private:
  template <class T>
  T member_as(std::string_view key, std::string_view kind) const;
  std::string path_of(std::string_view key) const;

  simdjson::dom::element element_;
  std::string path_;
  const Location* file_;
};

}  // namespace wattmark::workload::tokenizer
