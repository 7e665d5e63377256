#pragma once

#include <string>
#include <vector>

namespace wattmark {

// The names in a user's folder, sorted. Throws InputError if it cannot be listed or holds too many.
std::vector<std::string> names_in_folder(const std::string& folder);

}  // namespace wattmark
