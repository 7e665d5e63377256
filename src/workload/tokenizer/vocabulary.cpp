#include "workload/tokenizer/vocabulary.hpp"

#include <bit>

namespace wattmark::workload::tokenizer {
namespace {

std::uint32_t hash_of_token(std::string_view token) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>{}(token));
}

}  // namespace

Vocabulary::Vocabulary(std::size_t capacity) : slots_(std::bit_ceil(capacity + capacity / 2 + 1)) {
  extents_.reserve(capacity);
}

std::size_t Vocabulary::slot_for(std::string_view wanted, std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t at = hash & mask;
  while (slots_[at].id != unused && (slots_[at].hash != hash || token(slots_[at].id) != wanted)) {
    at = (at + 1) & mask;
  }
  return at;
}

bool Vocabulary::add(std::string_view spelling, TokenId id) {
  const std::uint32_t hash = hash_of_token(spelling);
  Slot& slot = slots_[slot_for(spelling, hash)];
  if (slot.id != unused || token(id)) return false;
  slot = {id, hash};
  if (id >= extents_.size()) extents_.resize(id + 1);
  extents_[id] = {static_cast<std::uint32_t>(spellings_.size()), static_cast<std::uint32_t>(spelling.size())};
  spellings_ += spelling;
  ++count_;
  return true;
}

std::optional<TokenId> Vocabulary::find(std::string_view token) const {
  const TokenId id = slots_[slot_for(token, hash_of_token(token))].id;
  if (id == unused) return {};
  return id;
}

std::optional<std::string_view> Vocabulary::token(TokenId id) const {
  if (id >= extents_.size() || extents_[id].offset == unused) return {};
  return std::string_view(spellings_.data() + extents_[id].offset, extents_[id].length);
}

}  // namespace wattmark::workload::tokenizer
