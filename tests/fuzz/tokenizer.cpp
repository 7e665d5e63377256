// A tokenizer's file, then a text to encode.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "target.hpp"
#include "workload/tokenizer/formats.hpp"
#include "workload/tokenizer/unicode.hpp"

namespace wattmark::fuzz {
namespace {

using TokenIds = std::vector<workload::TokenId>;

// Returns the text as it comes back.
std::string encode_and_decode(const workload::Tokenizer& tokenizer, std::string_view text) {
  const TokenIds ids = tokenizer.encode(text);
  require(std::ranges::all_of(ids, [&](workload::TokenId id) { return id < tokenizer.vocabulary_size(); }),
          "every id is in the vocabulary");
  require(ids == tokenizer.encode(workload::tokenizer::repaired_utf8(text)), "bad bytes count as U+FFFD");
  std::string back = tokenizer.decode(ids);
  require(is_valid_utf8(back) && is_valid_utf8(tokenizer.decode(TokenIds{3, 2, 1, 0, 200, 1U << 31})),
          "decoded text is UTF-8");
  return back;
}

void fuzz_tokenizer_json(std::string_view input) {
  const auto parts = halves(input);
  std::unique_ptr<workload::Tokenizer> tokenizer;
  if (refusal_of([&] {
        tokenizer = workload::tokenizer::read_tokenizer_json(std::string(parts.first), {"t.json"});
      }))
    return;
  // A splitting rule that backtracks too much is refused only when it meets such a text.
  refusal_of([&] { encode_and_decode(*tokenizer, parts.second); });
}

// Lower rank first, then from the left, looking at every pair after every merge.
TokenIds merged_naively(std::string_view word, const std::map<std::string, workload::TokenId>& ranks) {
  if (const auto whole = ranks.find(std::string(word)); whole != ranks.end()) return {whole->second};
  std::vector<std::string> parts;
  for (const char byte : word) parts.emplace_back(1, byte);
  while (true) {
    std::optional<std::pair<workload::TokenId, std::size_t>> best;
    for (std::size_t at = 0; at + 1 < parts.size(); ++at) {
      const auto found = ranks.find(parts[at] + parts[at + 1]);
      if (found != ranks.end() && (!best || found->second < best->first)) best = {found->second, at};
    }
    if (!best) break;
    parts[best->second] += parts[best->second + 1];
    parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(best->second) + 1);
  }
  TokenIds ids;
  ids.reserve(parts.size());
  for (const std::string& part : parts) ids.push_back(ranks.at(part));
  return ids;
}

// The first half follows a line for each byte, without which every file is refused.
void fuzz_tiktoken(std::string_view input) {
  static const std::string byte_lines = [] {
    const std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string lines;
    for (std::size_t byte = 0; byte < 256; ++byte)
      lines += fmt::format("{}{}== {}\n", digits[byte / 4], digits[byte % 4 * 16], byte);
    return lines;
  }();
  const auto [more_lines, text] = halves(input);
  const std::string file = byte_lines + std::string(more_lines);
  std::unique_ptr<workload::Tokenizer> tokenizer;
  if (refusal_of([&] { tokenizer = workload::tokenizer::read_tiktoken(file, {"t.tiktoken"}); })) return;
  require_same(encode_and_decode(*tokenizer, text), workload::tokenizer::repaired_utf8(text),
               "text comes back");

  // Letters are one word under any rule.
  const std::string_view word = text.substr(0, text.find_first_not_of("abc")).substr(0, 40);
  std::map<std::string, workload::TokenId> ranks{{"a", 'a'}, {"b", 'b'}, {"c", 'c'}};
  for (const std::string_view line : split(more_lines, '\n')) {
    const std::string_view entry = trimmed(line);
    if (const auto rank = parse_integer(entry.substr(entry.find_last_of(" \t\r\v\f") + 1))) {
      const TokenIds id{static_cast<workload::TokenId>(*rank)};
      ranks.emplace(tokenizer->decode(id), id.front());
    }
  }
  require(word.empty() || tokenizer->encode(word) == merged_naively(word, ranks), "merges go by rank");
}

const Registered tokenizer_json_target("tokenizer_json", fuzz_tokenizer_json);
const Registered tiktoken_target("tiktoken", fuzz_tiktoken);

}  // namespace
}  // namespace wattmark::fuzz
