#include "mesh/json_walk.hpp"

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

}  // namespace wattmark::mesh
