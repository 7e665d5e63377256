#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "workload/tokenizer/merging.hpp"
#include "workload/tokenizer/vocabulary.hpp"

namespace wattmark::workload::tokenizer {

class Section;

// The "model" of a tokenizer.json: a vocabulary and a ranked list of merges.
class BpeModel {
 public:
  // Throws InputError for any other kind of model.
  explicit BpeModel(const Section& section);

  void encode(std::string_view word, std::vector<TokenId>& ids) const;
  const Vocabulary& vocabulary() const { return vocabulary_; }

 private:
  static constexpr std::uint64_t no_pair = ~std::uint64_t{0};
  struct MergeSlot {
    std::uint64_t pair = no_pair;
    Merge merge;
  };

  void read_merges(const Section& section);
  std::size_t slot_for(std::uint64_t pair) const;
  void append_characters(std::string_view word, std::vector<TokenId>& ids) const;
  bool append_bytes(std::string_view character, std::vector<TokenId>& ids) const;

  Vocabulary vocabulary_;
  std::vector<MergeSlot> merges_;
  std::array<std::optional<TokenId>, 256> byte_tokens_{};
  std::optional<TokenId> unknown_;
  bool fuses_unknown_;
  bool prefers_whole_words_;
};

}  // namespace wattmark::workload::tokenizer
