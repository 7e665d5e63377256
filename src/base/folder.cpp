#include "base/folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/error.hpp"

namespace wattmark {

std::vector<std::string> names_in_folder(const std::string& folder) {
  constexpr std::size_t max_entries = 100'000;
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    if (names.size() == max_entries) {
      throw InputError({folder}, fmt::format("the folder has more than the limit of {} entries", max_entries),
                       "spread them over several folders");
    }
    names.push_back(at->path().filename());
  }
  if (error)
    throw InputError({folder}, "cannot list the folder: " + error.message(), "check its permissions");
  std::ranges::sort(names);
  return names;
}

}  // namespace wattmark
