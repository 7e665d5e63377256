#pragma once

#include <unistd.h>

#include <cerrno>
#include <string_view>

#include "base/descriptor.hpp"

namespace wattmark {

// False, with the cause in errno, unless every byte was written. On a full disk a write first comes out
// short, and only the next one says why.
[[nodiscard]] inline bool write_all(const Descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(file.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

}  // namespace wattmark
