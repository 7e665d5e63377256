#include "setup/kernel_files.hpp"

#include <fmt/core.h>

#include <fstream>

#include "base/text.hpp"
#include "telemetry/collectors/collector.hpp"

namespace wattmark::setup {

std::string kernel_text(std::string_view path) {
  std::string text;
  std::getline(std::ifstream(collectors::system_path(path)), text, '\0');
  return std::string(trimmed(text));
}

std::optional<std::int64_t> kernel_number(std::string_view path) {
  return parse_integer(kernel_text(path));
}

std::string binary_size(double bytes) {
  return bytes < 0x1p30 ? fmt::format("{:.0f} MiB", bytes / 0x1p20)
                        : fmt::format("{:.1f} GiB", bytes / 0x1p30);
}

}  // namespace wattmark::setup
