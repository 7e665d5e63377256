#include "workload/entries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parser.hpp>
#include <charconv>
#include <cmath>

#include "base/encoding.hpp"
#include "base/sha256.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "workload/spec.hpp"

namespace wattmark::workload {
namespace {

constexpr std::size_t max_entry_file_bytes = 4096 * mebibyte;
constexpr std::size_t max_entry_bytes = 512 * mebibyte;
constexpr const char* entry_example = R"(write one JSON object a line, such as {"text": "Hello"})";

// Counts the objects that open before `wanted` does. Returns whether it was found.
bool count_objects_before(const json::value& value, const json::value* wanted, std::size_t& count) {
  if (&value == wanted) return true;
  const auto holds = [&](const json::value& inner) { return count_objects_before(inner, wanted, count); };
  if (value.is_array()) return std::ranges::any_of(value.get_array(), holds);
  if (!value.is_object()) return false;
  ++count;
  return std::ranges::any_of(value.get_object(), [&](const auto& field) { return holds(field.value()); });
}

std::size_t lines_before_object(std::string_view text, std::size_t objects_before) {
  std::size_t lines = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\\') ++at;
    if (c == '"') quoted = !quoted;
    if (c == '\n') ++lines;
    if (c == '{' && !quoted && objects_before-- == 0) break;
  }
  return lines;
}

// Scraped chats hold emoji cut in half, which Python writes and reads but JSON parsers refuse.
void replace_lone_surrogates(std::string& text) {
  const auto half_at = [&](std::size_t at) {
    unsigned code = 0;
    if (at + 6 > text.size() || text[at] != '\\' || text[at + 1] != 'u') return code;
    std::from_chars(&text[at + 2], &text[at + 6], code, 16);
    return code & 0xFC00;
  };
  for (std::size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 2)) {
    const unsigned half = half_at(at);
    if (half == 0xD800 && half_at(at + 6) == 0xDC00) {
      at += 6;
    } else if (half == 0xD800 || half == 0xDC00) {
      text.replace(at + 2, 4, "fffd");
    }
  }
}

// Walks a file's text from one entry to the next, keeping count of lines.
class EntryCursor {
 public:
  EntryCursor(const std::string& path, std::string_view text) : where_{path, 1}, rest_(text) {}

  // Returns false at the end of the file.
  bool seek_entry() {
    while (!rest_.empty() && rest_.front() != '{') {
      const char c = rest_.front();
      if (c == (in_list_ ? ']' : '[')) {
        in_list_ = !in_list_;
      } else if (const auto marks = rest_.size() - without_byte_order_mark(rest_).size(); marks > 0) {
        skip(marks - 1);  // Left where two files were joined.
      } else if (rest_.starts_with("\u00A0")) {
        skip(1);
      } else if (std::string_view(" \t\n,").find(c) == std::string_view::npos) {
        throw InputError(where_, fmt::format("expected a JSON object, found '{}'", printable(line(), 40)),
                         entry_example);
      }
      skip(1);
    }
    if (rest_.empty() && in_list_) {
      throw InputError(where_, "the list of entries never closes", "check whether the file was cut short");
    }
    return !rest_.empty();
  }

  bool visit_entry(const std::function<bool(const Entry&)>& visit) {
    json::monotonic_resource memory;
    json::parse_options options;
    options.max_depth = max_json_depth;
    json::parser parser(json::storage_ptr(), options);
    parser.reset(&memory);
    json::error_code error;
    const std::size_t size = parser.write_some(rest_.data(), std::min(rest_.size(), max_entry_bytes), error);
    if (error) reject_syntax(size);
    const json::value root = parser.release();
    const Entry::Origin origin{root, rest_.substr(0, size), where_};
    const bool goes_on = visit(Entry(root, origin));
    skip(size);
    return goes_on;
  }

 private:
  std::string_view line() const { return rest_.substr(0, rest_.find('\n')); }

  void skip(std::size_t bytes) {
    where_.line += std::ranges::count(rest_.substr(0, bytes), '\n');
    rest_.remove_prefix(bytes);
  }

  [[noreturn]] void reject_syntax(std::size_t fault_at) const {
    if (fault_at >= max_entry_bytes) {
      throw InputError(
          where_, fmt::format("the entry is larger than the limit of {} MiB", max_entry_bytes / mebibyte),
          "split it into several");
    }
    // The parser trips over a row that was cut short only on the next row.
    const std::string_view after = trimmed(rest_.substr(line().size()));
    const bool one_a_line =
        after.empty() || (after[0] == '{' && try_parse_json(after.substr(0, after.find('\n'))));
    parse_json(one_a_line ? line() : rest_.substr(0, max_entry_bytes), where_);
    throw InputError(where_, "not valid JSON", entry_example);
  }

  Location where_;
  std::string_view rest_;
  bool in_list_ = false;
};

}  // namespace

std::optional<std::string_view> Entry::text(std::string_view key) const {
  const json::value* found = find(key);
  if (found != nullptr && !found->is_string()) reject_value(key, *found, "a string");
  return string_member(*value_, key);
}

std::optional<double> Entry::number(std::string_view key) const {
  const json::value* found = find(key);
  if (found == nullptr) return std::nullopt;
  const auto value = number_member(*value_, key);
  if (!value || !std::isfinite(*value)) reject_value(key, *found, "a number");
  return value;
}

std::optional<double> Entry::non_negative(std::string_view key) const {
  const auto value = number(key);
  if (value && *value < 0) reject_value(key, *find(key), "0 or more");
  return value;
}

std::optional<std::uint32_t> Entry::tokens(std::string_view key, std::uint32_t least) const {
  const auto value = number(key);
  if (!value) return std::nullopt;
  if (*value < least || *value > max_prompt_tokens || *value != std::floor(*value)) {
    reject_value(key, *find(key), fmt::format("a whole number from {} to {}", least, max_prompt_tokens));
  }
  return static_cast<std::uint32_t>(*value);
}

std::optional<std::string> Entry::name(std::string_view key) const {
  const json::value* found = find(key);
  if (found == nullptr) return std::nullopt;
  return found->is_number() ? compact_json(*found) : std::string(*text(key));
}

std::vector<std::uint64_t> Entry::ids(std::string_view key) const {
  std::vector<std::uint64_t> ids;
  const json::array* items = list(key);
  if (items == nullptr) return ids;
  ids.reserve(items->size());
  for (const json::value& item : *items) {
    json::error_code error;
    ids.push_back(item.is_uint64() ? item.get_uint64() : item.to_number<std::int64_t>(error));
    if (error) reject_value(key, item, "a list of whole numbers");
  }
  return ids;
}

std::vector<Entry> Entry::objects(std::string_view key) const {
  std::vector<Entry> objects;
  const json::array* items = list(key);
  if (items == nullptr) return objects;
  for (const json::value& item : *items) {
    if (!item.is_object()) reject_value(key, item, "a list of objects");
    objects.emplace_back(item, *origin_);
  }
  return objects;
}

const json::array* Entry::list(std::string_view key) const {
  const json::value* found = find(key);
  if (found != nullptr && !found->is_array()) reject_value(key, *found, "a list");
  return found == nullptr ? nullptr : &found->get_array();
}

void Entry::require(std::string_view key) const {
  if (has(key)) return;
  for (const auto& field : fields()) {
    if (field.key() == key || !equal_ignoring_case(trimmed(field.key()), key)) continue;
    reject(fmt::format("'{}' is missing", key),
           fmt::format("rename '{}' to '{}'", printable(field.key()), key));
  }
  reject(fmt::format("'{}' is missing", key), "add it");
}

Location Entry::where() const {
  std::size_t objects_before = 0;
  count_objects_before(origin_->root, value_, objects_before);
  return {origin_->where.file, origin_->where.line + lines_before_object(origin_->text, objects_before)};
}

void Entry::reject(std::string problem, std::string remedy) const {
  throw InputError(where(), std::move(problem), std::move(remedy));
}

void Entry::reject_value(std::string_view key, const json::value& found, std::string_view wanted) const {
  reject(fmt::format("'{}' holds {}", key, printable(compact_json(found), 40)),
         fmt::format("make it {}", wanted));
}

EntryFile::EntryFile(std::string path)
    : path_(std::move(path)), text_(read_text_file(path_, max_entry_file_bytes)) {
  replace_lone_surrogates(text_);
}

std::string EntryFile::sha256() const {
  return sha256_hex(trimmed(text_));
}

void EntryFile::for_each(const std::function<bool(const Entry&)>& visit) const {
  EntryCursor cursor(path_, text_);
  if (!cursor.seek_entry()) throw InputError({path_}, "the file has no entries", entry_example);
  while (cursor.visit_entry(visit) && cursor.seek_entry()) {
  }
}

}  // namespace wattmark::workload
