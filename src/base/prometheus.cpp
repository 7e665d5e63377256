#include "base/prometheus.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace wattmark::prometheus {
namespace {

bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == ':';
}

void skip_blanks(std::string_view& rest) {
  while (rest.starts_with(' ') || rest.starts_with('\t')) rest.remove_prefix(1);
}

bool take_character(std::string_view& rest, char wanted) {
  skip_blanks(rest);
  if (!rest.starts_with(wanted)) return false;
  rest.remove_prefix(1);
  return true;
}

std::string_view take_name(std::string_view& rest) {
  skip_blanks(rest);
  const auto name = rest.substr(0, std::ranges::find_if_not(rest, is_name_character) - rest.begin());
  rest.remove_prefix(name.size());
  return name;
}

struct Label {
  std::string_view name, escaped_value;
};

// Leaves `rest` alone unless a whole label opens it.
std::optional<Label> take_label(std::string_view& rest) {
  std::string_view ahead = rest;
  const auto name = take_name(ahead);
  if (name.empty() || !take_character(ahead, '=') || !take_character(ahead, '"')) return std::nullopt;
  std::size_t quote = 0;
  while (quote < ahead.size() && ahead[quote] != '"') quote += ahead[quote] == '\\' ? 2 : 1;
  if (quote >= ahead.size()) return std::nullopt;
  rest = ahead.substr(quote + 1);
  take_character(rest, ',');
  return Label{name, ahead.substr(0, quote)};
}

bool is_no_reading(std::string_view word) {
  if (word.starts_with('+') || word.starts_with('-')) word.remove_prefix(1);
  return equal_ignoring_case(word, "nan") || equal_ignoring_case(word, "inf") ||
         equal_ignoring_case(word, "infinity");
}

// False if the line is malformed. A timestamp or an exemplar after the value is passed over.
bool read_sample(std::string_view rest, std::vector<Sample>& samples) {
  Sample sample{.name = take_name(rest)};
  if (sample.name.empty()) return false;
  if (take_character(rest, '{')) {
    const std::string_view opened = rest;
    while (take_label(rest)) {
    }
    sample.labels = trimmed(opened.substr(0, opened.size() - rest.size()));
    if (sample.labels.ends_with(','))
      sample.labels = trimmed(sample.labels.substr(0, sample.labels.size() - 1));
    if (!take_character(rest, '}')) return false;
  }
  skip_blanks(rest);
  const std::string_view word = rest.substr(0, rest.find_first_of(" \t"));
  const auto value = parse_double(word);
  if (!value) return is_no_reading(word);
  sample.value = *value;
  samples.push_back(sample);
  return true;
}

void append_label(std::string& labels, const Label& label) {
  if (!labels.empty()) labels += ',';
  labels.append(label.name).append("=\"").append(label.escaped_value) += '"';
}

}  // namespace

Page read(std::string_view text) {
  Page page;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find('\n'), text.size());
    const std::string_view line = trimmed(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
    if (line.empty() || line.starts_with('#')) continue;
    const bool fits = line.size() <= max_line_bytes && page.samples.size() < max_samples;
    if (!fits || !read_sample(line, page.samples)) ++page.skipped_lines;
  }
  return page;
}

std::optional<std::string> label_value(std::string_view labels, std::string_view name) {
  while (const auto label = take_label(labels)) {
    if (label->name != name) continue;
    std::string value;
    for (std::size_t at = 0; at < label->escaped_value.size(); ++at) {
      const char c = label->escaped_value[at];
      // A backslash before any other character stands for itself.
      const char next = c == '\\' ? label->escaped_value[at + 1] : '\0';
      const bool escapes = next == 'n' || next == '"' || next == '\\';
      value += !escapes ? c : next == 'n' ? '\n' : next;
      if (escapes) ++at;
    }
    return value;
  }
  return std::nullopt;
}

std::string without_label(std::string_view labels, std::string_view name) {
  std::string kept;
  while (const auto label = take_label(labels)) {
    if (label->name != name) append_label(kept, *label);
  }
  return kept;
}

std::string with_label(std::string_view labels, std::string_view name, std::string_view value) {
  std::string escaped;
  for (const char c : value) {
    if (c == '\\' || c == '"' || c == '\n') escaped += '\\';
    escaped += c == '\n' ? 'n' : c;
  }
  std::string all(labels);
  append_label(all, {name, escaped});
  return all;
}

}  // namespace wattmark::prometheus
