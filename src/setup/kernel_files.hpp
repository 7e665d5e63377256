#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wattmark::setup {

// A file of /proc or /sys, trimmed. Empty if it cannot be read.
std::string kernel_text(std::string_view path);
std::optional<std::int64_t> kernel_number(std::string_view path);

// "512 MiB" or "3.5 GiB"
std::string binary_size(double bytes);

}  // namespace wattmark::setup
