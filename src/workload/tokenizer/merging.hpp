#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "workload/tokenizer.hpp"

namespace wattmark::workload::tokenizer {

struct Merge {
  std::uint32_t rank = 0;
  TokenId id = 0;
};

// Byte-pair encoding of the word that `ids` holds from `start` on, one token per unit: joins the adjacent
// pair of lowest rank, leftmost first, until none joins. A heap keeps a long word at n log n.
//
// `merge_of(left_id, right_id, begin, end)` gives an optional Merge for the pair over units [begin, end).
template <class MergeOf>
void merge_pairs(std::vector<TokenId>& ids, std::size_t start, const MergeOf& merge_of) {
  constexpr std::uint32_t absorbed = 0;  // No live token's `next` is 0.
  struct Link {
    std::uint32_t previous, next;
  };
  struct Candidate {
    std::uint64_t rank_then_place;
    TokenId id;
    bool operator<(const Candidate& other) const { return rank_then_place > other.rank_then_place; }
  };
  const auto count = static_cast<std::uint32_t>(ids.size() - start);
  if (count < 2) return;
  TokenId* const word = ids.data() + start;
  std::vector<Link> links(count);
  std::vector<Candidate> heap;
  heap.reserve(count);

  const auto merge_at = [&](std::uint32_t left) -> std::optional<Merge> {
    const std::uint32_t right = links[left].next;
    if (right == absorbed || right == count) return {};
    return merge_of(word[left], word[right], left, links[right].next);
  };
  const auto offer = [&](std::uint32_t left) {
    if (const auto merge = merge_at(left)) {
      heap.push_back({std::uint64_t{merge->rank} << 32 | left, merge->id});
      std::push_heap(heap.begin(), heap.end());
    }
  };

  for (std::uint32_t at = 0; at < count; ++at) links[at] = {at - 1, at + 1};
  for (std::uint32_t at = 0; at < count; ++at) offer(at);
  while (!heap.empty()) {
    std::pop_heap(heap.begin(), heap.end());
    const Candidate best = heap.back();
    heap.pop_back();
    const auto left = static_cast<std::uint32_t>(best.rank_then_place);
    const auto merge = merge_at(left);
    if (!merge || merge->id != best.id) continue;  // One of the pair has changed since it was offered.
    const std::uint32_t right = links[left].next;
    word[left] = best.id;
    links[left].next = links[right].next;
    links[right].next = absorbed;
    if (links[left].next < count) links[links[left].next].previous = left;
    if (left > 0) offer(links[left].previous);
    offer(left);
  }

  std::size_t kept = 0;
  for (std::uint32_t at = 0; at < count; at = links[at].next) word[kept++] = word[at];
  ids.resize(start + kept);
}

}  // namespace wattmark::workload::tokenizer
