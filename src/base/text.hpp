#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wattmark {

std::string_view trimmed(std::string_view text);
std::string lowered(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string joined(std::span<const std::string> parts, std::string_view separator);

// The whole text must be the number. NaN and infinity are not numbers here.
std::optional<double> parse_double(std::string_view text);
std::optional<std::int64_t> parse_integer(std::string_view text);

// The candidate with the fewest edits from `word`; empty only if there are no candidates.
std::string nearest_word(std::string_view word, std::span<const std::string> candidates);

// Foreign text made fit for one line of a terminal: valid UTF-8, no control characters, cut with "…".
std::string printable(std::string_view text, std::size_t max_bytes = 300);

// Whether a field, flag or header with this name is likely to hold a key or a password.
bool names_a_secret(std::string_view name);

// Runs of characters other than ASCII white space.
std::size_t count_words(std::string_view text);

}  // namespace wattmark
