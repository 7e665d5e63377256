#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <string>

namespace wattmark {

// For the paths of every request, where fmt is too slow. `base` is 10 or more; zeros pad to `width`.
inline std::string& append_digits(std::string& out, std::uint64_t number, int base = 10,
                                  std::size_t width = 0) {
  std::array<char, 20> digits{};
  const char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), number, base).ptr;
  const auto length = static_cast<std::size_t>(end - digits.data());
  if (width > length) out.append(width - length, '0');
  return out.append(digits.data(), length);
}

}  // namespace wattmark
