#include "support/scratch.hpp"

#include <cstdlib>
#include <fstream>

#include "base/error.hpp"

namespace wattmark::testing {

Scratch::Scratch() {
  std::string pattern = (std::filesystem::temp_directory_path() / "wattmark-test-XXXXXX").string();
  if (::mkdtemp(pattern.data()) == nullptr) throw system_failure("cannot make a scratch folder");
  folder_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::path(std::string_view name) const {
  return (folder_ / name).string();
}

std::string Scratch::write(std::string_view name, std::string_view content) const {
  std::filesystem::create_directories((folder_ / name).parent_path());
  std::ofstream(folder_ / name, std::ios::binary) << content;
  return path(name);
}

std::optional<std::string> shared_data(std::string_view name) {
  const auto path = std::filesystem::path(source_path("../shared/data")) / name;
  if (!std::filesystem::exists(path)) return std::nullopt;
  return path.string();
}

std::string source_path(std::string_view name) {
  return (std::filesystem::path(WATTMARK_SOURCE_DIR) / name).string();
}

std::string input_error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace wattmark::testing
