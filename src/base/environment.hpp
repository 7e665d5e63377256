#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace wattmark {

// Trimmed. A blank one counts as not set, since that is how CI passes on a secret or input that it lacks.
std::optional<std::string> environment_variable(const char* name);

// The path of `folder` in this user's cache. Empty if the user has none.
std::optional<std::string> user_cache(std::string_view folder);

}  // namespace wattmark
