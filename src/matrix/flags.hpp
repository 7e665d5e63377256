#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "matrix/case.hpp"

// Reads a server's command line by the usual conventions, without knowing its flags.
namespace wattmark::matrix {

// The value of the last of these spellings, as in `--flag value` or `--flag=value`. A bare flag has "".
std::optional<std::string> flag_value(std::span<const std::string> words,
                                      std::initializer_list<std::string_view> spellings);

// What tells one deployment from another: its flags and environment, less addresses, ports and secrets.
std::map<std::string, std::string> settings_of(std::span<const std::string> shown_words,
                                               const Variables& shown_env);

}  // namespace wattmark::matrix
