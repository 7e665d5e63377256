#include "matrix/shell.hpp"

#include <algorithm>
#include <cctype>

namespace wattmark::matrix {
namespace {

std::string single_quoted(std::string_view text) {
  std::string quoted = "'";
  for (const char& c : text) quoted += c == '\'' ? std::string_view("'\\''") : std::string_view(&c, 1);
  return quoted + "'";
}

}  // namespace

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("%+,-./:=@_").find(static_cast<char>(c)) != std::string_view::npos;
  };
  return !text.empty() && std::ranges::all_of(text, is_plain) ? std::string(text) : single_quoted(text);
}

std::string shell_command(std::span<const std::string> argv) {
  std::string line;
  for (const std::string& word : argv) {
    // Bare, a first word with '=' would set a variable.
    if (line.empty()) {
      line = word.find('=') == std::string::npos ? shell_word(word) : single_quoted(word);
    } else {
      line += ' ' + shell_word(word);
    }
  }
  return line;
}

}  // namespace wattmark::matrix
