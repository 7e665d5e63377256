#include "base/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/encoding.hpp"
#include "base/json_reading.hpp"
#include "base/text.hpp"

namespace wattmark {
namespace {

// `rest` starts at the fault.
const char* json_remedy(std::string_view before, std::string_view rest) {
  if (starts_with_curly_quote(rest)) return "replace the curly quotes with straight ones: \"";
  if (rest.starts_with('\'')) return "put text in double quotes, not single ones";
  if (rest.starts_with("\u00A0")) return "replace the no-break spaces with plain ones";
  if (rest.starts_with("```")) return "remove Markdown's ``` lines";
  if (rest.starts_with("//") || rest.starts_with("/*") || rest.starts_with('#'))
    return "remove the comment; JSON has none";
  if (rest.find_first_of("]}") == 0 && trimmed(before).ends_with(',')) return "remove the comma before it";
  if (rest.starts_with("NaN") || rest.starts_with("Infinity")) return "write a number or null";
  if (rest.starts_with("True") || rest.starts_with("False") || rest.starts_with("None"))
    return "write true, false or null, in lower case";
  return "correct the JSON there";
}

// `depth` is empty for compact text.
void append_json(std::string& out, const json::value& value, std::optional<std::size_t> depth) {
  const auto inner = depth ? std::optional(*depth + 1) : std::nullopt;
  const auto break_line = [&](std::optional<std::size_t> level) {
    if (level) out.append("\n").append(*level * 2, ' ');
  };
  const auto append_items = [&](const auto& items, char open, char close, const auto& append_item) {
    out += open;
    for (const auto& item : items) {
      if (&item != &*items.begin()) out += ',';
      break_line(inner);
      append_item(item);
    }
    if (!items.empty()) break_line(depth);
    out += close;
  };

  if (value.is_object()) {
    append_items(value.get_object(), '{', '}', [&](const json::key_value_pair& entry) {
      append_json_string(out, entry.key());
      out += depth ? ": " : ":";
      append_json(out, entry.value(), inner);
    });
  } else if (value.is_array()) {
    append_items(value.get_array(), '[', ']',
                 [&](const json::value& item) { append_json(out, item, inner); });
  } else if (value.is_string()) {
    append_json_string(out, value.get_string());
  } else if (value.is_bool()) {
    out += value.get_bool() ? "true" : "false";
  } else if (value.is_int64()) {
    out += std::to_string(value.get_int64());
  } else if (value.is_uint64()) {
    out += std::to_string(value.get_uint64());
  } else if (value.is_double() && std::isfinite(value.get_double())) {
    fmt::format_to(std::back_inserter(out), "{}", value.get_double());
  } else {
    out += "null";
  }
}

}  // namespace

std::optional<json::value> try_parse_json(std::string_view text) {
  JsonReading reading = read_json_exactly(text);
  if (reading.error) return std::nullopt;
  return std::move(reading.value);
}

json::value parse_json(std::string_view text, const Location& start) {
  auto [value, error, taken] = read_json_exactly(text);
  if (!error) return std::move(value);

  const auto lines_before = static_cast<std::size_t>(std::ranges::count(text.substr(0, taken), '\n'));
  const Location where{start.file, std::max<std::size_t>(start.line, 1) + lines_before};
  if (error == json::error::too_deep) {
    throw InputError(where, fmt::format("JSON nests deeper than {} levels", max_json_depth), "flatten it");
  }
  if (taken == text.size())
    throw InputError(where, "the JSON ends too early", "complete it, or remove the cut part");
  const std::string_view rest = text.substr(taken, text.find('\n', taken) - taken);
  throw InputError(where, fmt::format("not valid JSON at '{}' ({})", printable(rest, 30), error.message()),
                   json_remedy(text.substr(0, taken), rest));
}

std::string compact_json(const json::value& value) {
  std::string text;
  append_json(text, value, std::nullopt);
  return text;
}

std::string pretty_json(const json::value& value) {
  std::string text;
  append_json(text, value, 0);
  return text + '\n';
}

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  while (true) {
    const auto plain = static_cast<std::size_t>(
        std::ranges::find_if(text, [](unsigned char c) { return c < 0x20 || c == '"' || c == '\\'; }) -
        text.begin());
    out += text.substr(0, plain);
    if (plain == text.size()) break;
    const char special = text[plain];
    if (special == '\n') {
      out += "\\n";
    } else if (special == '"' || special == '\\') {
      out += {'\\', special};
    } else {
      out += fmt::format("\\u{:04x}", static_cast<int>(special));
    }
    text.remove_prefix(plain + 1);
  }
  out += '"';
}

const json::value* member(const json::value& value, std::string_view key) {
  const json::value* found = value.is_object() ? value.get_object().if_contains(key) : nullptr;
  return found != nullptr && !found->is_null() ? found : nullptr;
}

std::optional<double> number_member(const json::value& value, std::string_view key) {
  const json::value* found = member(value, key);
  if (found == nullptr || !found->is_number()) return std::nullopt;
  return found->to_number<double>();
}

std::optional<std::string_view> string_member(const json::value& value, std::string_view key) {
  const json::value* found = member(value, key);
  if (found == nullptr || !found->is_string()) return std::nullopt;
  return std::string_view(found->get_string());
}

}  // namespace wattmark
