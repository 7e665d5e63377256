#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace wattmark {

// "1 point", "2 points". For nouns whose plural only adds an s.
inline std::string count_and_noun(std::uint64_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

}  // namespace wattmark
