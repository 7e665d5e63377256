#pragma once

#include <span>
#include <string>
#include <string_view>

namespace wattmark {

// In insertions, deletions and replacements.
std::size_t edit_distance(std::string_view a, std::string_view b);

// Offers a rename only if `word` looks like a slip for one of `names`, and otherwise lists them. A name that
// is merely the nearest would change what the file means.
std::string unknown_key_remedy(std::string_view word, std::span<const std::string> names);

}  // namespace wattmark
