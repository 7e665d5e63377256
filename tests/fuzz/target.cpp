#include "target.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <boost/json/string.hpp>
#include <stdexcept>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/random.hpp"
#include "base/replace.hpp"
#include "base/text.hpp"
#include "workload/tokenizer/unicode.hpp"

namespace wattmark::fuzz {
namespace {

std::string as_utf16(std::string_view text) {
  std::string bytes = "\xFF\xFE";
  const auto add = [&](char32_t unit) { bytes += {static_cast<char>(unit), static_cast<char>(unit >> 8)}; };
  while (!text.empty()) {
    const std::string_view character = workload::tokenizer::first_character(text);
    const char32_t code = workload::tokenizer::code_point(character);
    if (code > 0xFFFF) add(0xD800 + ((code - 0x10000) >> 10));
    add(code > 0xFFFF ? 0xDC00 + (code & 0x3FF) : code);
    text.remove_prefix(character.size());
  }
  return bytes;
}

}  // namespace

std::map<std::string, Target>& targets() {
  static std::map<std::string, Target> all;
  return all;
}

void require(bool holds, std::string_view rule) {
  if (!holds) throw std::logic_error("broken rule: " + std::string(rule));
}

void require_same(std::string_view found, std::string_view expected, std::string_view rule) {
  if (found == expected) return;
  require(false, fmt::format("{}\n     found: {}\n  expected: {}", rule, compact_json(json::string(found)),
                             compact_json(json::string(expected))));
}

std::optional<std::string> refusal_of(const std::function<void()>& read) {
  try {
    read();
    return std::nullopt;
  } catch (const InputError& error) {
    for (const std::string* text : {&error.problem(), &error.remedy()}) {
      require(!text->empty(), "a refusal has a cause and a remedy");
      const std::string line =
          with_all_replaced(*text, "\n    ", " ");  // A quoted input may get lines of its own.
      require_same(line, printable(line, std::string::npos), "a refusal is fit for a terminal");
    }
    return fmt::format("refused at line {}: {}", error.where().line, error.problem());
  }
}

std::string outcome_of(const std::function<std::string()>& read) {
  std::string result;
  const auto refusal = refusal_of([&] { result = read(); });
  return refusal.value_or(result);
}

std::pair<std::string_view, std::string_view> halves(std::string_view input) {
  const std::size_t mark = std::min(input.find('\x1E'), input.size());
  return {input.substr(0, mark), input.substr(std::min(mark + 1, input.size()))};
}

void for_each_piece(std::string_view bytes, Cuts cuts, const std::function<void(std::string_view)>& take) {
  Random random(std::hash<std::string_view>()(bytes));
  std::vector<char> buffer(bytes.size());
  while (!bytes.empty()) {
    const std::size_t wanted = cuts == Cuts::none         ? bytes.size()
                               : cuts == Cuts::everywhere ? 1
                                                          : 1 + random.below(40);
    const std::size_t size = std::min(wanted, bytes.size());
    char* const piece = buffer.data() + buffer.size() - size;
    bytes.remove_prefix(bytes.copy(piece, size));
    take({piece, size});
  }
}

std::vector<std::string> other_savings(std::string_view text) {
  const bool plain = text.find_first_of(std::string_view("\r\0", 2)) == std::string_view::npos &&
                     is_valid_utf8(text) && !refusal_of([&] { refuse_other_formats(text, ""); });
  if (!plain) return {};
  const std::string with_returns = with_all_replaced(text, "\n", "\r\n");
  return {"\xEF\xBB\xBF" + with_returns, as_utf16(with_returns)};
}

bool is_valid_utf8(std::string_view bytes) {
  return workload::tokenizer::is_utf8(bytes);
}

MemoryFile::MemoryFile(std::string_view content) : file_(::memfd_create("fuzz", MFD_CLOEXEC)) {
  if (!file_ || ::write(file_.get(), content.data(), content.size()) != std::ssize(content))
    throw system_failure("cannot make a file in memory");
}

}  // namespace wattmark::fuzz
