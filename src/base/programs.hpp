#pragma once

#include <string>
#include <string_view>

namespace wattmark {

// `program` is a path, or a name to look for in the folders of `search_path`, which is a value of PATH.
bool is_installed(const std::string& program, std::string_view search_path);

}  // namespace wattmark
