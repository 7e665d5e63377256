#include "base/text.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/spelling.hpp"

namespace wattmark {
namespace {

constexpr bool is_ascii_space(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

constexpr char ascii_lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

template <class Number>
std::optional<Number> parse_whole_text(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_ascii_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_ascii_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string lowered(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = ascii_lower(c);
  return result;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, ascii_lower, ascii_lower);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (auto at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string joined(std::span<const std::string> parts, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) text += separator;
    text += parts[i];
  }
  return text;
}

std::optional<double> parse_double(std::string_view text) {
  const auto value = parse_whole_text<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  return parse_whole_text<std::int64_t>(text);
}

std::string nearest_word(std::string_view word, std::span<const std::string> candidates) {
  const std::string given = lowered(word.substr(0, 200));
  const auto best = std::ranges::min_element(
      candidates, {}, [&](const std::string& candidate) { return edit_distance(given, lowered(candidate)); });
  return best == candidates.end() ? std::string() : *best;
}

std::string printable(std::string_view text, std::size_t max_bytes) {
  std::string result;
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                         static_cast<utf8proc_ssize_t>(text.size()), &code);
    std::string_view shown = length > 0 ? text.substr(0, length) : "\uFFFD";
    if (length > 0 && (code < 0x20 || (code >= 0x7F && code < 0xA0))) shown = " ";
    if (result.size() + shown.size() > max_bytes) return result + "…";
    result += shown;
    text.remove_prefix(length > 0 ? length : 1);
  }
  return result;
}

bool names_a_secret(std::string_view name) {
  const auto take_ending = [&name](std::string_view ending) {
    const bool found =
        name.size() >= ending.size() && equal_ignoring_case(name.substr(name.size() - ending.size()), ending);
    if (found) name.remove_suffix(ending.size());
    return found;
  };
  for (const std::string_view ending : {"key", "secret", "password", "passwd", "passphrase", "authorization",
                                        "cookie", "credential", "credentials"}) {
    if (take_ending(ending)) return true;
  }
  if (!take_ending("token")) return false;
  // A model's own token is named by a whole word: VIDEOS_TOKEN is none.
  const std::string before = lowered(name);
  for (const std::string_view own : {"eos", "stop"}) {
    const std::size_t at = before.rfind(own);
    if (at != std::string::npos && (at == 0 || before[at - 1] < 'a' || before[at - 1] > 'z')) return false;
  }
  return true;
}

std::size_t count_words(std::string_view text) {
  if (text.empty()) return 0;
  std::size_t words = is_ascii_space(text.front()) ? 0 : 1;
  for (const char *at = text.data() + 1, *end = text.data() + text.size(); at != end; ++at) {
    words +=
        static_cast<std::size_t>(is_ascii_space(at[-1])) & static_cast<std::size_t>(!is_ascii_space(*at));
  }
  return words;
}

}  // namespace wattmark
