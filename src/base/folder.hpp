#pragma once

#include <string>
#include <vector>

namespace wattmark {

// The names in a user's folder, sorted. Throws InputError if it cannot be listed or holds too many.
std::vector<std::string> names_in_folder(const std::string& folder);

// The same of a folder of ours, which may not be there yet. It throws nothing.
std::vector<std::string> names_if_any(const std::string& folder);

}  // namespace wattmark
