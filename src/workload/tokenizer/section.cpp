#include "workload/tokenizer/section.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace wattmark::workload::tokenizer {

Section::Section(simdjson::dom::element element, std::string path, const Location& file)
    : element_(element), path_(std::move(path)), file_(&file) {}

std::string Section::path_of(std::string_view key) const {
  return fmt::format("{}{}{}", path_, path_.empty() ? "" : ".", key);
}

void Section::malformed(std::string_view key, std::string_view problem) const {
  throw InputError(*file_, fmt::format("'{}' {}", path_of(key), problem),
                   "use the model's tokenizer.json as it was published");
}

void Section::unsupported(std::string_view key) const {
  const auto value = find(key);
  throw InputError(*file_,
                   fmt::format("'{}' is {}, which is not supported", path_of(key),
                               value ? printable(simdjson::minify(*value), 80) : "missing"),
                   "use another tokenizer, or none: lengths are then calibrated from the server's counts");
}

std::optional<simdjson::dom::element> Section::find(std::string_view key) const {
  simdjson::dom::element value;
  if (element_[key].get(value) != simdjson::SUCCESS || value.is_null()) return {};
  return value;
}

template <class T>
T Section::member_as(std::string_view key, std::string_view kind) const {
  const auto member = find(key);
  if (!member) malformed(key, "is missing");
  T value{};
  if (member->get(value) != simdjson::SUCCESS) malformed(key, fmt::format("is not {}", kind));
  return value;
}

simdjson::dom::object Section::object(std::string_view key) const {
  return member_as<simdjson::dom::object>(key, "an object");
}

simdjson::dom::array Section::array(std::string_view key) const {
  return member_as<simdjson::dom::array>(key, "a list");
}

std::string_view Section::text(std::string_view key) const {
  return member_as<std::string_view>(key, "a string");
}

std::size_t Section::count(std::string_view key) const {
  return member_as<std::uint64_t>(key, "a whole number");
}

std::string_view Section::text_or(std::string_view key, std::string_view fallback) const {
  return find(key) ? text(key) : fallback;
}

bool Section::flag_or(std::string_view key, bool fallback) const {
  return find(key) ? member_as<bool>(key, "true or false") : fallback;
}

std::optional<Section> Section::child(std::string_view key) const {
  const auto member = find(key);
  if (!member) return {};
  if (!member->is_object()) malformed(key, "is not an object");
  return Section(*member, path_of(key), *file_);
}

std::vector<Section> Section::children(std::string_view key) const {
  std::vector<Section> sections;
  for (const simdjson::dom::element item : array(key)) {
    sections.emplace_back(item, fmt::format("{}[{}]", path_of(key), sections.size()), *file_);
  }
  return sections;
}

Pattern Section::pattern() const {
  const auto choice = child("pattern");
  if (!choice) malformed("pattern", "is missing");
  if (choice->find("Regex")) return Pattern::regex(choice->text("Regex"), *file_);
  return Pattern::literal(choice->text("String"));
}

}  // namespace wattmark::workload::tokenizer
