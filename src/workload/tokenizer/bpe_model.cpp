#include "workload/tokenizer/bpe_model.hpp"

#include <fmt/core.h>

#include <bit>

#include "base/text.hpp"
#include "workload/tokenizer/section.hpp"
#include "workload/tokenizer/unicode.hpp"

namespace wattmark::workload::tokenizer {
namespace {

void require_plain_bpe(const Section& model) {
  // Older files give no type; only BPE has merges.
  if (model.text_or("type", model.find("merges") ? "BPE" : "") != "BPE") {
    if (model.find("type")) model.unsupported("type");
    model.malformed("merges", "is missing, so this is not BPE; WordPiece and Unigram are not supported");
  }
  for (const std::string_view key : {"continuing_subword_prefix", "end_of_word_suffix"}) {
    if (!model.text_or(key, "").empty()) model.unsupported(key);
  }
  if (const auto dropout = model.find("dropout")) {
    double chance = 0;
    if (dropout->get(chance) != simdjson::SUCCESS || chance != 0) model.unsupported("dropout");
  }
}

Vocabulary read_vocabulary(const Section& model) {
  require_plain_bpe(model);
  const simdjson::dom::object entries = model.object("vocab");
  if (entries.size() == 0 || entries.size() > max_token_id) {
    model.malformed("vocab", fmt::format("must have 1 to {} tokens", max_token_id));
  }
  Vocabulary vocabulary(entries.size());
  for (const auto [token, value] : entries) {
    std::uint64_t id = 0;
    if (value.get(id) != simdjson::SUCCESS || id > max_token_id) {
      model.malformed("vocab",
                      fmt::format("gives '{}' no id from 0 to {}", printable(token, 80), max_token_id));
    }
    if (!vocabulary.add(token, static_cast<TokenId>(id))) {
      model.malformed("vocab", fmt::format("repeats the token '{}' or its id {}", printable(token, 80), id));
    }
  }
  return vocabulary;
}

// A merge is written "left right" or ["left", "right"].
std::optional<std::pair<std::string_view, std::string_view>> halves_of(simdjson::dom::element merge) {
  std::string_view left;
  std::string_view right;
  if (merge.get(left) == simdjson::SUCCESS) {
    const auto space = left.find(' ');
    if (space == std::string_view::npos) return {};
    return std::pair(left.substr(0, space), left.substr(space + 1));
  }
  if (merge.at(0).get(left) != simdjson::SUCCESS || merge.at(1).get(right) != simdjson::SUCCESS) return {};
  return std::pair(left, right);
}

std::uint64_t pair_key(TokenId left, TokenId right) {
  return std::uint64_t{left} << 32 | right;
}

}  // namespace

BpeModel::BpeModel(const Section& section)
    : vocabulary_(read_vocabulary(section)),
      fuses_unknown_(section.flag_or("fuse_unk", false)),
      prefers_whole_words_(section.flag_or("ignore_merges", false)) {
  read_merges(section);
  if (section.find("unk_token")) unknown_ = vocabulary_.find(section.text("unk_token"));
  if (!section.flag_or("byte_fallback", false)) return;
  for (std::size_t byte = 0; byte < byte_tokens_.size(); ++byte) {
    byte_tokens_[byte] = vocabulary_.find(fmt::format("<0x{:02X}>", byte));
  }
}

void BpeModel::read_merges(const Section& section) {
  const simdjson::dom::array merges = section.array("merges");
  if (merges.size() > max_token_id)
    section.malformed("merges", fmt::format("has over {} pairs", max_token_id));
  merges_.resize(std::bit_ceil(merges.size() + merges.size() / 2 + 1));
  std::uint32_t rank = 0;
  std::string whole;
  for (const simdjson::dom::element merge : merges) {
    const auto halves = halves_of(merge);
    if (!halves) section.malformed(fmt::format("merges[{}]", rank), "is not a pair of tokens");
    const auto id_of = [&](std::string_view token) {
      if (const auto id = vocabulary_.find(token)) return *id;
      section.malformed(fmt::format("merges[{}]", rank),
                        fmt::format("needs '{}', which is not in the vocabulary", printable(token, 80)));
    };
    const std::uint64_t pair = pair_key(id_of(halves->first), id_of(halves->second));
    merges_[slot_for(pair)] = {pair, {rank, id_of(whole.assign(halves->first).append(halves->second))}};
    ++rank;
  }
}

std::size_t BpeModel::slot_for(std::uint64_t pair) const {
  const std::size_t mask = merges_.size() - 1;
  std::size_t at = (pair * 0x9E3779B97F4A7C15) >> 40 & mask;
  while (merges_[at].pair != no_pair && merges_[at].pair != pair) at = (at + 1) & mask;
  return at;
}

bool BpeModel::append_bytes(std::string_view character, std::vector<TokenId>& ids) const {
  if (!std::ranges::all_of(character, [&](unsigned char byte) { return byte_tokens_[byte].has_value(); })) {
    return false;
  }
  for (const unsigned char byte : character) ids.push_back(*byte_tokens_[byte]);
  return true;
}

// As in the `tokenizers` package, a character with no token is dropped if the model has no unknown token,
// and an unknown token is held back until the next known character.
void BpeModel::append_characters(std::string_view word, std::vector<TokenId>& ids) const {
  bool unknown_held = false;
  while (!word.empty()) {
    const auto character = first_character(word);
    word.remove_prefix(character.size());
    if (const auto id = vocabulary_.find(character)) {
      if (std::exchange(unknown_held, false)) ids.push_back(*unknown_);
      ids.push_back(*id);
    } else if (!append_bytes(character, ids) && unknown_) {
      if (std::exchange(unknown_held, true) && !fuses_unknown_) ids.push_back(*unknown_);
    }
  }
  if (unknown_held) ids.push_back(*unknown_);
}

void BpeModel::encode(std::string_view word, std::vector<TokenId>& ids) const {
  if (prefers_whole_words_) {
    if (const auto id = vocabulary_.find(word)) return ids.push_back(*id);
  }
  const std::size_t start = ids.size();
  append_characters(word, ids);
  merge_pairs(ids, start, [this](TokenId left, TokenId right, std::size_t, std::size_t) {
    const MergeSlot& slot = merges_[slot_for(pair_key(left, right))];
    return slot.pair == no_pair ? std::nullopt : std::optional(slot.merge);
  });
}

}  // namespace wattmark::workload::tokenizer
