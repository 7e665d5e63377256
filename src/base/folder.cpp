#include "base/folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <limits>

#include "base/error.hpp"

namespace wattmark {
namespace {

std::vector<std::string> sorted_names(const std::string& folder, std::size_t most, std::error_code& error) {
  std::vector<std::string> names;
  for (std::filesystem::directory_iterator at(folder, error), end; !error && at != end && names.size() < most;
       at.increment(error)) {
    names.push_back(at->path().filename());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace

std::vector<std::string> names_in_folder(const std::string& folder) {
  constexpr std::size_t max_entries = 100'000;
  std::error_code error;
  std::vector<std::string> names = sorted_names(folder, max_entries + 1, error);
  if (names.size() > max_entries) {
    throw InputError({folder}, fmt::format("the folder has more than the limit of {} entries", max_entries),
                     "spread them over several folders");
  }
  if (error)
    throw InputError({folder}, "cannot list the folder: " + error.message(), "check its permissions");
  return names;
}

std::vector<std::string> names_if_any(const std::string& folder) {
  std::error_code absent;
  return sorted_names(folder, std::numeric_limits<std::size_t>::max(), absent);
}

}  // namespace wattmark
