#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "workload/tokenizer.hpp"

namespace wattmark::workload::tokenizer {

// Sixteen times the largest vocabularies in use.
constexpr TokenId max_token_id = (1U << 22) - 1;

// Tokens and their ids, both ways. Flat, because an allocation per token would be most of the loading time.
class Vocabulary {
 public:
  // Takes up to `capacity` tokens.
  explicit Vocabulary(std::size_t capacity);

  // False if the token or the id is there already. The id is at most max_token_id.
  bool add(std::string_view token, TokenId id);
  std::optional<TokenId> find(std::string_view token) const;
  std::optional<std::string_view> token(TokenId id) const;

  std::size_t count() const { return count_; }
  // One more than the highest id; above count() if ids have gaps.
  std::size_t id_limit() const { return extents_.size(); }

 private:
  static constexpr std::uint32_t unused = ~std::uint32_t{0};
  struct Extent {
    std::uint32_t offset = unused;
    std::uint32_t length = 0;
  };
  struct Slot {
    TokenId id = unused;
    std::uint32_t hash = 0;
  };

  std::size_t slot_for(std::string_view token, std::uint32_t hash) const;

  std::string spellings_;
  std::vector<Extent> extents_;
  std::vector<Slot> slots_;
  std::size_t count_ = 0;
};

}  // namespace wattmark::workload::tokenizer
