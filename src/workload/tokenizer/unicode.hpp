#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace wattmark::workload::tokenizer {

constexpr std::string_view replacement_character = "\xEF\xBF\xBD";

bool is_utf8(std::string_view bytes);
// Each malformed sequence becomes U+FFFD.
std::string repaired_utf8(std::string_view bytes);

// Everything below takes valid UTF-8.

// The text must not be empty.
std::string_view first_character(std::string_view text);
std::string_view last_character(std::string_view text);
char32_t code_point(std::string_view character);
void append_code_point(std::string& out, char32_t code);

std::string_view without_leading_space(std::string_view text);
std::string_view without_trailing_space(std::string_view text);

struct NormalForm {
  bool composed = false;
  bool compatibility = false;
};

std::string in_normal_form(std::string_view text, NormalForm form);
std::string in_lower_case(std::string_view text);
std::string without_marks(std::string_view text);

// Byte-level vocabularies spell each byte as one visible character.
std::string spelled_bytes(std::string_view bytes);
// Empty if the text has a character that spells no byte.
std::optional<std::string> unspelled_bytes(std::string_view text);

}  // namespace wattmark::workload::tokenizer
