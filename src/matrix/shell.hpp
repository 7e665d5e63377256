#pragma once

#include <span>
#include <string>
#include <string_view>

// The one home of quoting for a POSIX shell.
namespace wattmark::matrix {

// One word that a shell reads back as exactly `text`, which holds no NUL. It is quoted only if it must be.
std::string shell_word(std::string_view text);

std::string shell_command(std::span<const std::string> argv);

}  // namespace wattmark::matrix
