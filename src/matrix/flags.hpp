#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "matrix/role.hpp"

// Reads a server's command line by the usual conventions, without knowing its flags.
namespace wattmark::matrix {

// The value of the last of these spellings, as in `--flag value` or `--flag=value`. A bare flag has "".
std::optional<std::string> flag_value(std::span<const std::string> words,
                                      std::initializer_list<std::string_view> spellings);

// Takes out each of these flags, with the one value that it has.
void remove_flags(std::vector<std::string>& words, std::initializer_list<std::string_view> spellings);

// What tells one server from another: its flags and environment, less addresses, ports and secrets. Unless
// the server is known to take only the `last_counts`, a repeated flag keeps every value.
using Settings = std::map<std::string, std::string>;
Settings settings_of(std::span<const std::string> shown_words, Variables shown_env, bool last_counts);

}  // namespace wattmark::matrix
