#pragma once

#include <string_view>

#include "base/json.hpp"

// Between what is empty in C++ and what is absent in JSON.
namespace wattmark {

inline json::value text_or_null(std::string_view text) {
  return text.empty() ? json::value() : json::value(text);
}

// Empty unless the member is there and is a list.
inline const json::array& array_member(const json::value& value, std::string_view key) {
  static const json::array none;
  const json::value* const found = member(value, key);
  return found != nullptr && found->is_array() ? found->get_array() : none;
}

}  // namespace wattmark
