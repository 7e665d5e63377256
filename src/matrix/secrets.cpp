#include "matrix/secrets.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/descriptor.hpp"
#include "base/text.hpp"

namespace wattmark::matrix {
namespace {

// Shorter values, such as the 1 of USE_AUTH=1, would match all over ordinary text. Only their place hides
// them.
constexpr std::size_t min_searched_bytes = 6;

template <std::size_t Count>
bool is_among(std::string_view word, const std::array<std::string_view, Count>& words) {
  return std::ranges::any_of(words, [word](std::string_view one) {
    return one.size() == word.size() && equal_ignoring_case(one, word);
  });
}

bool is_secret_flag(std::string_view word) {
  return word.starts_with('-') && word.find_first_of("= \t\n") == std::string_view::npos &&
         is_secret_name(word);
}

// The part of `piece` that is secret, given the piece before it.
std::string_view secret_part(std::string_view piece, std::string_view before) {
  if (is_secret_flag(before) && !piece.starts_with("--")) return piece;
  if (equal_ignoring_case(before, "bearer") || (before.ends_with(':') && is_secret_name(before)))
    return piece;
  for (const std::string_view assignment : {"=", "\":"}) {
    for (std::size_t name = 0, at = 0; (at = piece.find(assignment, name)) != std::string_view::npos;
         name = at + 1) {
      if (is_secret_name(piece.substr(name, at - name))) return piece.substr(at + assignment.size());
    }
  }
  if (const auto scheme = piece.find("://"); scheme != std::string_view::npos) {
    const auto rest = piece.substr(scheme + 3);
    const auto at = rest.substr(0, rest.find('/')).rfind('@');
    if (at != std::string_view::npos) return rest.substr(0, at);
  }
  return {};
}

std::string_view unquoted(std::string_view text) {
  const auto first = text.find_first_not_of("\"'");
  const auto last = text.find_last_not_of("\"';,}");
  return last == std::string_view::npos || first > last ? std::string_view()
                                                        : text.substr(first, last - first + 1);
}

// Of the longest secret that the text starts with; 0 if there is none. Each case may have a secret of its
// own, so trying them all in turn would take time with the square of the cases.
std::size_t leading_secret_bytes(std::string_view text,
                                 const std::set<std::string, std::greater<>>& secrets) {
  while (text.size() >= min_searched_bytes) {
    const auto nearest = secrets.lower_bound(text);
    if (nearest == secrets.end()) break;
    if (text.starts_with(*nearest)) return nearest->size();
    text = {text.begin(), std::ranges::mismatch(text, *nearest).in1};
  }
  return 0;
}

}  // namespace

bool is_secret_name(std::string_view name) {
  constexpr auto anywhere = std::to_array<std::string_view>(
      {"secret", "password", "passwd", "passphrase", "credential", "credentials", "apikey", "authorization"});
  // Elsewhere in a name these are ordinary: --return-token-ids, --ssl-key-file.
  constexpr auto at_end =
      std::to_array<std::string_view>({"key", "keys", "token", "pass", "auth", "cookie", "hft"});

  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  std::string_view word;
  for (const auto* start = std::ranges::find_if(name, is_letter); start != name.end();) {
    const auto* end = std::find_if_not(start, name.end(), is_letter);
    word = {start, end};
    if (is_among(word, anywhere)) return true;
    start = std::find_if(end, name.end(), is_letter);
  }
  return is_among(word, at_end) || names_a_secret(word);
}

void Secrets::add(std::string_view value) {
  if (value.size() >= min_searched_bytes) values_.emplace(value);
}

std::string Secrets::take_from(std::string_view text) {
  // Most values are one word with no name in it, which has no place for a secret.
  if (std::ranges::none_of(text, [](char c) { return c <= ' ' || c == '=' || c == ':'; })) return hide(text);
  std::string shown;
  std::string_view before;
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, text.find_first_of(" \t\n"));
    const std::string_view secret = unquoted(secret_part(unquoted(piece), before));
    std::string kept(text.substr(0, piece.size() + 1));
    text.remove_prefix(kept.size());
    if (!secret.empty()) kept.replace(secret.data() - piece.data(), secret.size(), hidden_mark);
    add(secret);
    shown += kept;
    if (!piece.empty()) before = unquoted(piece);
  }
  return hide(shown);
}

std::vector<std::string> Secrets::take_from_arguments(std::vector<std::string> words) {
  std::string flag;  // The secret one whose value comes next.
  for (std::string& word : words) {
    const bool is_flag =
        word.starts_with("--") || (word.starts_with('-') && word.size() < min_searched_bytes);
    if (flag.empty() || is_flag) {
      flag = is_secret_flag(word) ? word : "";
      word = take_from(word);
    } else {
      add(std::exchange(word, hidden_mark));
      if (flag != "--api-key") flag.clear();  // vLLM takes several keys after it.
    }
  }
  return words;
}

std::string Secrets::hide(std::string_view text) const {
  if (values_.empty()) return std::string(text);
  std::string shown;
  while (!text.empty()) {
    const std::size_t secret_bytes = leading_secret_bytes(text, values_);
    shown += secret_bytes > 0 ? hidden_mark : text.substr(0, 1);
    text.remove_prefix(std::max<std::size_t>(secret_bytes, 1));
  }
  return shown;
}

void Secrets::hide_in(json::value& document) const {
  if (values_.empty()) return;
  if (auto* text = document.if_string()) {
    *text = hide(*text);
  } else if (auto* array = document.if_array()) {
    for (auto& item : *array) hide_in(item);
  } else if (auto* object = document.if_object()) {
    for (auto& entry : *object) hide_in(entry.value());
  }
}

void Secrets::hide_in_file(const std::string& path) const {
  if (values_.empty()) return;
  const Descriptor file(::open(path.c_str(), O_RDWR | O_CLOEXEC));
  const auto size = ::lseek(file.get(), 0, SEEK_END);
  void* const mapped =
      size > 0 ? ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0) : MAP_FAILED;
  if (mapped == MAP_FAILED) return;
  const std::string_view text(static_cast<const char*>(mapped), size);
  for (const std::string& value : values_) {
    for (auto at = text.find(value); at != std::string_view::npos; at = text.find(value, at + value.size())) {
      std::fill_n(static_cast<char*>(mapped) + at, value.size(), '*');
    }
  }
  ::munmap(mapped, size);
}

}  // namespace wattmark::matrix
