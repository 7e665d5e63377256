#include "workload/tokenizer/added_tokens.hpp"

#include <algorithm>
#include <bitset>

#include "workload/tokenizer/pattern.hpp"
#include "workload/tokenizer/unicode.hpp"

namespace wattmark::workload::tokenizer {
namespace {

bool is_word_character(std::string_view character) {
  static const Pattern word_character = Pattern::regex(R"([\w\u200C\u200D])");
  return word_character.cut(character).front().matched;
}

bool stands_alone(std::string_view before, std::string_view after) {
  return (before.empty() || !is_word_character(last_character(before))) &&
         (after.empty() || !is_word_character(first_character(after)));
}

class AddedTokenFinder {
 public:
  AddedTokenFinder(std::vector<AddedToken> tokens, Step next)
      : tokens_(std::move(tokens)), next_(std::move(next)) {
    std::ranges::stable_sort(tokens_, {}, &AddedToken::content);
    for (const AddedToken& token : tokens_) first_bytes_.set(static_cast<unsigned char>(token.content[0]));
  }

  void operator()(Piece piece, std::vector<TokenId>& ids) const {
    const std::string_view text = piece.text;
    std::size_t done = 0;
    for (std::size_t at = 0; at < text.size();) {
      const AddedToken* token = longest_at(text.substr(at));
      const std::size_t begin = at;
      at += token != nullptr ? token->content.size() : 1;
      if (token == nullptr) continue;
      if (token->single_word && !stands_alone(text.substr(0, begin), text.substr(at))) continue;

      auto before = text.substr(done, std::max(begin, done) - done);
      if (token->takes_space_before) before = without_trailing_space(before);
      pass_part(next_, piece, done, done + before.size(), ids);
      ids.push_back(token->id);
      done = token->takes_space_after
                 ? text.size() - without_leading_space(text.substr(std::max(at, done))).size()
                 : at;
    }
    pass_part(next_, piece, done, text.size(), ids);
  }

 private:
  // Narrows the sorted tokens one byte at a time, as a walk down a trie would.
  const AddedToken* longest_at(std::string_view text) const {
    if (!first_bytes_[static_cast<unsigned char>(text.front())]) return nullptr;
    const AddedToken* longest = nullptr;
    std::span<const AddedToken> candidates = tokens_;
    for (std::size_t depth = 0; depth < text.size() && !candidates.empty(); ++depth) {
      const auto byte_of = [depth](std::string_view bytes) {
        return depth < bytes.size() ? static_cast<unsigned char>(bytes[depth]) : -1;
      };
      const auto first = std::partition_point(candidates.begin(), candidates.end(), [&](const auto& token) {
        return byte_of(token.content) < byte_of(text);
      });
      const auto last = std::partition_point(first, candidates.end(), [&](const auto& token) {
        return byte_of(token.content) == byte_of(text);
      });
      candidates = {first, last};
      if (first != last && first->content.size() == depth + 1) longest = &*first;
    }
    return longest;
  }

  std::vector<AddedToken> tokens_;
  std::bitset<256> first_bytes_;
  Step next_;
};

}  // namespace

Step added_tokens_step(std::vector<AddedToken> tokens, Step next) {
  std::erase_if(tokens, [](const AddedToken& token) { return token.content.empty(); });
  if (tokens.empty()) return next;
  return AddedTokenFinder(std::move(tokens), std::move(next));
}

}  // namespace wattmark::workload::tokenizer
