#include "workload/tokenizer/pattern.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <fmt/core.h>
#include <pcre2.h>

#include <array>
#include <optional>

#include "base/text.hpp"
#include "base/text_file.hpp"
#include "workload/tokenizer/unicode.hpp"

namespace wattmark::workload::tokenizer {
namespace {

template <class T>
using PcreOwned = std::unique_ptr<T, void (*)(T*)>;

[[noreturn]] void refuse_pattern(std::string_view source, const Location& where, std::string_view cause) {
  throw InputError(where, fmt::format("the pattern '{}' is not supported: {}", printable(source, 120), cause),
                   "use another tokenizer, or none: lengths are then calibrated from the server's counts");
}

// Rewrites Oniguruma's syntax as PCRE2's where the two differ.
class PcreRewriter {
 public:
  PcreRewriter(std::string_view source, const Location& where)
      : source_(source), rest_(source), where_(where) {}

  std::string rewrite() {
    std::string out;
    while (!rest_.empty()) {
      if (take("[")) {
        out += character_class();
      } else if (take("\\")) {
        out += escape(false);
      } else if (rest_.starts_with("}+") || rest_.starts_with("{,") || rest_.starts_with("(?m")) {
        refuse(rest_.substr(0, rest_.starts_with('(') ? 3 : 2));
      } else {
        out += next();
      }
    }
    return out;
  }

 private:
  // PCRE2's \s also takes U+180E, and its \w takes no marks.
  static constexpr std::string_view spaces = R"(\t-\r\x{85}\p{Z})";
  static constexpr std::string_view word_characters = R"(\p{Alphabetic}\p{M}\p{Nd}\p{Pc})";
  static constexpr std::string_view word_characters_outside_classes = "²³¹¼½¾";
  // The emoji of Unicode 15 and 16, which Debian 12's PCRE2 does not know as symbols.
  static constexpr std::string_view newer_emoji =
      R"(\x{1F6DC}\x{1FA70}-\x{1FA7C}\x{1FA80}-\x{1FA89}\x{1FA8F}-\x{1FAC6}\x{1FACE}-\x{1FADC})"
      R"(\x{1FADF}-\x{1FAE9}\x{1FAF0}-\x{1FAF8})";

  [[noreturn]] void refuse(std::string_view construct) const {
    refuse_pattern(source_, where_, fmt::format("it uses '{}'", printable(construct)));
  }

  bool take(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  char next() {
    if (rest_.empty()) refuse_pattern(source_, where_, "it ends too soon");
    const char byte = rest_.front();
    rest_.remove_prefix(1);
    return byte;
  }

  std::string escape(bool in_class) {
    const char letter = next();
    if (letter == 'p' || letter == 'P') return property(letter, in_class);
    if (letter == 'u' && rest_.size() >= 4) return fmt::format("\\x{{{}}}", taken(4));
    if (letter == 'x' && rest_.starts_with('{')) return fmt::format("\\x{}", taken(rest_.find('}') + 1));
    const bool negated = letter == 'S' || letter == 'W';
    if (negated || letter == 's' || letter == 'w') {
      const auto members = letter == 's' || letter == 'S' ? spaces : word_characters;
      const auto more = members == spaces ? "" : word_characters_outside_classes;
      if (!in_class) return fmt::format("[{}{}{}]", negated ? "^" : "", members, more);
      if (!negated) return std::string(members);
    }
    std::string unchanged = {'\\', letter};
    if (std::string_view("SWbBhHvV").find(letter) != std::string_view::npos) refuse(unchanged);
    return unchanged;
  }

  std::string_view taken(std::size_t count) {
    const auto text = rest_.substr(0, count);
    rest_.remove_prefix(text.size());
    return text;
  }

  std::string property(char letter, bool in_class) {
    if (!take("{")) refuse(std::string{'\\', letter});
    const auto name = taken(rest_.find('}'));
    next();
    if (letter == 'p' && (name == "S" || name == "So")) {
      const std::string members = fmt::format("\\p{{{}}}{}", name, newer_emoji);
      return in_class ? members : "[" + members + "]";
    }
    // In PCRE2 a bare script name also takes the punctuation that the script shares with others.
    return fmt::format("\\{}{{{}{}}}", letter, name.size() > 2 ? "sc:" : "", name);
  }

  // After "[". An intersection with a negated class becomes a look-ahead.
  std::string character_class() {
    const bool negated = take("^");
    const std::string members = class_members();
    if (take("]")) return fmt::format("[{}{}]", negated ? "^" : "", members);
    if (negated || !take("&&[^")) refuse("&&");
    const std::string excluded = class_members();
    if (!take("]]")) refuse("&&");
    return fmt::format("(?:(?![{}])[{}])", excluded, members);
  }

  // Up to the closing "]" or an "&&". Nested classes are flattened.
  std::string class_members() {
    std::string members;
    for (std::size_t depth = 0; depth > 0 || !(rest_.starts_with(']') || rest_.starts_with("&&"));) {
      for (const std::string_view construct : {"[^", "[:", "&&"}) {
        if (rest_.starts_with(construct)) refuse(construct);
      }
      if (take("[")) {
        ++depth;
      } else if (take("]")) {
        --depth;
      } else {
        members += take("\\") ? escape(true) : std::string(1, next());
      }
    }
    if (members.empty()) refuse("[]");
    return members;
  }

  std::string_view source_, rest_;
  const Location& where_;
};

// What a search writes to, one per thread.
struct MatchScratch {
  // A repeated group keeps a frame per turn, so a long word needs a deep stack. Only what is used is backed.
  static constexpr std::size_t max_stack_bytes = 256 * mebibyte;

  PcreOwned<pcre2_match_data> data{pcre2_match_data_create(1, nullptr), pcre2_match_data_free};
  PcreOwned<pcre2_match_context> context{pcre2_match_context_create(nullptr), pcre2_match_context_free};
  PcreOwned<pcre2_jit_stack> stack{pcre2_jit_stack_create(32768, max_stack_bytes, nullptr),
                                   pcre2_jit_stack_free};

  MatchScratch() {
    pcre2_jit_stack_assign(context.get(), nullptr, stack.get());
    pcre2_set_match_limit(context.get(), 100'000'000);
  }
};

std::string pcre_message(int error) {
  std::array<PCRE2_UCHAR, 256> text{};
  pcre2_get_error_message(error, text.data(), text.size());
  return reinterpret_cast<const char*>(text.data());
}

}  // namespace

struct Pattern::Compiled {
  PcreOwned<pcre2_code> code;
  std::string source;
  Location where;

  std::optional<Stretch> find(std::string_view text, std::size_t from) const {
    thread_local const MatchScratch scratch;
    // Checking the text's UTF-8 at every search would make splitting quadratic.
    const int status = pcre2_match(code.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), from,
                                   PCRE2_NO_UTF_CHECK, scratch.data.get(), scratch.context.get());
    if (status == PCRE2_ERROR_NOMATCH) return {};
    if (status < 0) refuse_pattern(source, where, pcre_message(status));
    const PCRE2_SIZE* offsets = pcre2_get_ovector_pointer(scratch.data.get());
    return Stretch{offsets[0], offsets[1], true};
  }
};

Pattern::Pattern(const std::string& pcre, unsigned options, std::string_view source, const Location& where) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  PcreOwned<pcre2_code> code(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pcre.c_str()), pcre.size(),
                                           options | PCRE2_UTF, &error, &offset, nullptr),
                             pcre2_code_free);
  if (!code) refuse_pattern(source, where, pcre_message(error));
  pcre2_jit_compile(code.get(), PCRE2_JIT_COMPLETE);  // Where it fails, the interpreter runs.
  compiled_ = std::make_shared<Compiled>(Compiled{std::move(code), std::string(source), where});
}

Pattern Pattern::regex(std::string_view source, const Location& where) {
  return {PcreRewriter(source, where).rewrite(), PCRE2_UCP | PCRE2_MULTILINE | PCRE2_NEVER_BACKSLASH_C,
          source, where};
}

Pattern Pattern::literal(std::string_view text) {
  return {std::string(text), PCRE2_LITERAL, text, {}};
}

std::vector<Stretch> Pattern::cut(std::string_view text) const {
  std::vector<Stretch> stretches;
  std::size_t covered = 0;
  for (std::size_t from = 0; !text.empty();) {
    const auto match = compiled_->find(text, from);
    if (!match) break;
    const bool empty = match->begin == match->end;
    if (match->begin > covered) stretches.push_back({covered, match->begin, false});
    // An empty match cuts the text too, unless it touches the match before it.
    if (!empty || stretches.empty() || match->begin > covered) stretches.push_back(*match);
    covered = match->end;
    if (covered == text.size()) break;
    from = covered + (empty ? first_character(text.substr(covered)).size() : 0);
  }
  if (covered < text.size()) stretches.push_back({covered, text.size(), false});
  return stretches;
}

std::string Pattern::replace(std::string_view text, std::string_view replacement) const {
  std::string result;
  for (const Stretch& stretch : cut(text)) result += stretch.matched ? replacement : stretch.of(text);
  return result;
}

}  // namespace wattmark::workload::tokenizer
