#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace wattmark::workload::tokenizer {

constexpr std::string_view gpt2_splitting_rule =
    R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)";

struct Stretch {
  std::size_t begin = 0;
  std::size_t end = 0;
  bool matched = false;

  std::string_view of(std::string_view text) const { return text.substr(begin, end - begin); }
};

// Finds things in valid UTF-8. Cheap to copy, and safe to share between threads.
class Pattern {
 public:
  // The syntax is Oniguruma's, which tokenizers are written in. Throws InputError for a construct that
  // would mean something else here.
  static Pattern regex(std::string_view source, const Location& where = {});
  static Pattern literal(std::string_view text);

  // The matches and the gaps between them, in order: together they cover the text.
  std::vector<Stretch> cut(std::string_view text) const;
  std::string replace(std::string_view text, std::string_view replacement) const;

 private:
  struct Compiled;
  Pattern(const std::string& pcre, unsigned options, std::string_view source, const Location& where);

  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace wattmark::workload::tokenizer
