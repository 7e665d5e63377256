#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Prometheus's text exposition format, and OpenMetrics as far as it looks the same.
namespace wattmark::prometheus {

constexpr std::size_t max_line_bytes = std::size_t{64} << 10;
constexpr std::size_t max_samples = 200'000;

// Views into the text that was read.
struct Sample {
  std::string_view name;
  std::string_view labels;  // As written, without the braces.
  double value = 0;
};

struct Page {
  std::vector<Sample> samples;    // A NaN or an infinity is no reading, and is left out.
  std::size_t skipped_lines = 0;  // Malformed, too long, or past `max_samples`.
};

Page read(std::string_view text);

// The label's value with its escapes undone.
std::optional<std::string> label_value(std::string_view labels, std::string_view name);

std::string without_label(std::string_view labels, std::string_view name);
std::string with_label(std::string_view labels, std::string_view name, std::string_view value);

}  // namespace wattmark::prometheus
