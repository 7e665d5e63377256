#pragma once

#include <boost/json/value.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace wattmark {

namespace json = boost::json;

constexpr std::size_t max_json_depth = 64;

// Empty if the text is not JSON.
std::optional<json::value> try_parse_json(std::string_view text);

// For users' files. `start` is where `text` begins; the InputError names the line of the fault.
json::value parse_json(std::string_view text, const Location& start);

// Numbers print in their shortest exact form, and a non-finite one as null.
std::string compact_json(const json::value& value);
std::string pretty_json(const json::value& value);

// Appends `text` as a JSON string, quotes included.
void append_json_string(std::string& out, std::string_view text);

// A member, or nullptr if it is missing or null, or `value` is no object.
const json::value* member(const json::value& value, std::string_view key);

// Empty unless the member is there and of that kind.
std::optional<double> number_member(const json::value& value, std::string_view key);
std::optional<std::string_view> string_member(const json::value& value, std::string_view key);

template <class T>
json::value or_null(const std::optional<T>& value) {
  return value ? json::value(*value) : json::value(nullptr);
}

}  // namespace wattmark
