#include "workload/tokenizer/unicode.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <vector>

namespace wattmark::workload::tokenizer {
namespace {

using Code = utf8proc_int32_t;

std::size_t length_after_lead(unsigned char lead) {
  if (lead < 0xC0) return 1;
  if (lead < 0xE0) return 2;
  return lead < 0xF0 ? 3 : 4;
}

struct Utf8Run {
  std::size_t length;
  bool whole;
};

// The longest start of `bytes` that is a character, or could become one. Table 3-7 of the Unicode standard.
Utf8Run first_run(std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes[0]);
  if (lead < 0xC2 || lead > 0xF4) return {1, lead < 0x80};
  unsigned char low = 0x80;
  unsigned char high = 0xBF;
  if (lead == 0xE0) low = 0xA0;
  if (lead == 0xF0) low = 0x90;
  if (lead == 0xED) high = 0x9F;
  if (lead == 0xF4) high = 0x8F;
  const std::size_t length = length_after_lead(lead);
  for (std::size_t at = 1; at < length; ++at, low = 0x80, high = 0xBF) {
    if (at == bytes.size()) return {at, false};
    const auto byte = static_cast<unsigned char>(bytes[at]);
    if (byte < low || byte > high) return {at, false};
  }
  return {length, true};
}

template <class Visit>
void for_each_code(std::string_view text, const Visit& visit) {
  while (!text.empty()) {
    const auto character = first_character(text);
    visit(static_cast<Code>(code_point(character)));
    text.remove_prefix(character.size());
  }
}

bool is_white_space(std::string_view character) {
  const auto code = static_cast<Code>(code_point(character));
  const auto category = utf8proc_category(code);
  return (code >= '\t' && code <= '\r') || code == 0x85 ||
         (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

// utf8proc's own ordering is quadratic in a run of marks.
void order_marks(std::vector<Code>& codes) {
  const auto combining_class = [](Code code) { return utf8proc_get_property(code)->combining_class; };
  const auto is_mark = [&](Code code) { return combining_class(code) != 0; };
  for (auto run = codes.begin(); (run = std::find_if(run, codes.end(), is_mark)) != codes.end();) {
    const auto end = std::find_if_not(run, codes.end(), is_mark);
    std::stable_sort(run, end, [&](Code a, Code b) { return combining_class(a) < combining_class(b); });
    run = end;
  }
}

struct ByteAlphabet {
  std::array<char32_t, 256> letter_of_byte{};
  std::array<std::optional<char>, 512> byte_of_letter{};
};

// Visible Latin-1 bytes stand for themselves; the others take the code points from U+0100 in order.
constexpr ByteAlphabet byte_alphabet = [] {
  ByteAlphabet alphabet;
  char32_t spare = 0x100;
  for (char32_t byte = 0; byte < 0x100; ++byte) {
    const bool visible = (byte > 0x20 && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
    const char32_t letter = visible ? byte : spare++;
    alphabet.letter_of_byte[byte] = letter;
    alphabet.byte_of_letter[letter] = std::optional(static_cast<char>(byte));
  }
  return alphabet;
}();

}  // namespace

bool is_utf8(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto run = first_run(bytes);
    if (!run.whole) return false;
    bytes.remove_prefix(run.length);
  }
  return true;
}

std::string repaired_utf8(std::string_view bytes) {
  if (is_utf8(bytes)) return std::string(bytes);
  std::string text;
  while (!bytes.empty()) {
    const auto run = first_run(bytes);
    text += run.whole ? bytes.substr(0, run.length) : replacement_character;
    bytes.remove_prefix(run.length);
  }
  return text;
}

std::string_view first_character(std::string_view text) {
  return text.substr(0, length_after_lead(text.front()));
}

std::string_view last_character(std::string_view text) {
  std::size_t start = text.size() - 1;
  while (start > 0 && (text[start] & 0xC0) == 0x80) --start;
  return text.substr(start);
}

char32_t code_point(std::string_view character) {
  const auto lead = static_cast<unsigned char>(character.front());
  if (character.size() == 1) return lead;
  char32_t code = lead & (0x7F >> character.size());
  for (const char byte : character.substr(1)) code = code << 6 | (byte & 0x3F);
  return code;
}

void append_code_point(std::string& out, char32_t code) {
  if (code < 0x80) return out.push_back(static_cast<char>(code));
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto length = utf8proc_encode_char(static_cast<Code>(code), bytes.data());
  out.append(reinterpret_cast<const char*>(bytes.data()), length);
}

std::string_view without_leading_space(std::string_view text) {
  while (!text.empty() && is_white_space(first_character(text))) {
    text.remove_prefix(first_character(text).size());
  }
  return text;
}

std::string_view without_trailing_space(std::string_view text) {
  while (!text.empty() && is_white_space(last_character(text))) {
    text.remove_suffix(last_character(text).size());
  }
  return text;
}

std::string in_normal_form(std::string_view text, NormalForm form) {
  if (std::ranges::all_of(text, [](char byte) { return (byte & 0x80) == 0; })) return std::string(text);
  const auto options =
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | (form.compatibility ? UTF8PROC_COMPAT : 0) |
                                     (form.composed ? UTF8PROC_COMPOSE : UTF8PROC_DECOMPOSE));
  std::vector<Code> codes;
  for_each_code(text, [&](Code code) {
    std::array<Code, 32> parts{};  // The longest decomposition, U+FDFA's, has 18.
    const auto count = utf8proc_decompose_char(code, parts.data(), parts.size(), options, nullptr);
    codes.insert(codes.end(), parts.begin(), parts.begin() + count);
  });
  order_marks(codes);
  codes.resize(utf8proc_normalize_utf32(codes.data(), std::ssize(codes), options));
  std::string normal;
  for (const Code code : codes) append_code_point(normal, code);
  return normal;
}

std::string in_lower_case(std::string_view text) {
  constexpr Code dotted_capital_i = 0x130;  // The one letter whose lower case is two code points.
  std::string lower;
  for_each_code(text, [&](Code code) {
    append_code_point(lower, utf8proc_tolower(code));
    if (code == dotted_capital_i) append_code_point(lower, 0x307);
  });
  return lower;
}

std::string without_marks(std::string_view text) {
  std::string bare;
  for_each_code(text, [&](Code code) {
    const auto category = utf8proc_category(code);
    if (category < UTF8PROC_CATEGORY_MN || category > UTF8PROC_CATEGORY_ME) append_code_point(bare, code);
  });
  return bare;
}

std::string spelled_bytes(std::string_view bytes) {
  std::string text;
  for (const unsigned char byte : bytes) append_code_point(text, byte_alphabet.letter_of_byte[byte]);
  return text;
}

std::optional<std::string> unspelled_bytes(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    const auto character = first_character(text);
    const char32_t letter = code_point(character);
    if (letter >= byte_alphabet.byte_of_letter.size() || !byte_alphabet.byte_of_letter[letter]) return {};
    bytes += *byte_alphabet.byte_of_letter[letter];
    text.remove_prefix(character.size());
  }
  return bytes;
}

}  // namespace wattmark::workload::tokenizer
