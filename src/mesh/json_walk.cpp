#include "mesh/json_walk.hpp"

#include <array>
#include <charconv>
#include <cstdint>
#include <optional>

#include "base/json.hpp"

namespace wattmark::mesh {
namespace {

constexpr bool is_json_space(char c) {
  return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

constexpr bool in_bare_value(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '-' || c == '+' ||
         c == '.';
}

constexpr std::size_t escape_length = 6;

// The UTF-16 unit of the escape at the start of `text`.
std::optional<char32_t> escaped_unit(std::string_view text) {
  if (text.size() < escape_length || !text.starts_with("\\u")) return std::nullopt;
  std::uint16_t unit = 0;
  const char* end = text.data() + escape_length;
  return std::from_chars(text.data() + 2, end, unit, 16).ptr == end ? std::optional<char32_t>(unit)
                                                                    : std::nullopt;
}

void append_as_utf8(std::string& out, char32_t code) {
  constexpr std::array<char32_t, 4> leads{0, 0xC0, 0xE0, 0xF0};
  int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>(leads[more] | code >> 6 * more);
  while (more-- > 0) out += static_cast<char>(0x80 | (code >> 6 * more & 0x3F));
}

// Returns how much of `text`, which starts with a backslash, it has used.
std::size_t append_escape(std::string& out, std::string_view text) {
  const auto unit = escaped_unit(text);
  if (!unit) {
    const std::string_view escape = text.substr(0, 2);
    out += escape == "\\/" ? "/" : escape;
    return escape.size();
  }
  const auto next = *unit >> 10 == 0xD800 >> 10 ? escaped_unit(text.substr(escape_length)) : std::nullopt;
  const bool paired = next && *next >> 10 == 0xDC00 >> 10;
  append_as_utf8(out, paired ? 0x10000 + ((*unit & 0x3FF) << 10) + (*next & 0x3FF) : *unit);
  return paired ? 2 * escape_length : escape_length;
}

}  // namespace

JsonWalk::JsonWalk(std::string_view container) : text_(container) {
  if (take('{')) {
    closer_ = '}';
  } else if (take('[')) {
    closer_ = ']';
  } else {
    state_ = State::broken;
  }
}

char JsonWalk::peek() {
  while (at_ < text_.size() && is_json_space(text_[at_])) ++at_;
  return at_ < text_.size() ? text_[at_] : '\0';
}

bool JsonWalk::take(char mark) {
  if (peek() != mark) return false;
  ++at_;
  return true;
}

bool JsonWalk::skip_string() {
  for (;;) {
    const std::size_t quote = text_.find('"', at_ + 1);
    if (quote == std::string_view::npos) return false;
    std::size_t backslashes = 0;
    while (text_[quote - backslashes - 1] == '\\') ++backslashes;
    at_ = quote;
    if (backslashes % 2 == 0) break;
  }
  ++at_;
  return true;
}

bool JsonWalk::skip_value() {
  const char first = peek();
  if (first == '"') return skip_string();
  if (first != '{' && first != '[') {
    while (at_ < text_.size() && in_bare_value(text_[at_])) ++at_;
    return in_bare_value(first);
  }
  for (std::size_t depth = 0; at_ < text_.size();) {
    const char c = text_[at_];
    if (c == '"') {
      if (!skip_string()) return false;
      continue;
    }
    ++at_;
    if (c == '{' || c == '[') ++depth;
    if ((c == '}' || c == ']') && --depth == 0) return (c == '}') == (first == '{');
  }
  return false;
}

bool JsonWalk::read_member() {
  const char first = peek();
  const std::size_t start = at_;
  if (closer_ == '}') {
    if (first != '"' || !skip_string()) return false;
    key_ = inside(text_.substr(start, at_ - start));
    if (!take(':')) return false;
    peek();
  }
  const std::size_t value_start = at_;
  if (!skip_value()) return false;
  value_ = text_.substr(value_start, at_ - value_start);
  member_ = text_.substr(start, at_ - start);
  return true;
}

bool JsonWalk::next() {
  if (state_ == State::ended || state_ == State::broken) return false;
  if (take(closer_)) {
    peek();
    state_ = at_ == text_.size() ? State::ended : State::broken;
  } else {
    state_ = (state_ == State::first || take(',')) && read_member() ? State::later : State::broken;
  }
  return state_ == State::later;
}

std::string_view raw_member(std::string_view object, std::string_view key) {
  std::string_view found;
  for (JsonWalk walk(object); walk.next();) {
    if (walk.key() == key) found = walk.value();
  }
  return found;
}

std::string unescaped(std::string_view contents) {
  const auto parsed = try_parse_json('"' + std::string(contents) + '"');
  return std::string(parsed && parsed->is_string() ? std::string_view(parsed->get_string()) : contents);
}

void append_plain_letters(std::string& out, std::string_view text, std::size_t enough) {
  while (!text.empty() && out.size() < enough) {
    if (text.front() == '\\') {
      text.remove_prefix(append_escape(out, text));
      continue;
    }
    std::string_view run = text.substr(0, enough - out.size());
    run = run.substr(0, run.find('\\'));
    out += run;
    text.remove_prefix(run.size());
  }
}

}  // namespace wattmark::mesh
