#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "workload/tokenizer.hpp"

namespace wattmark::workload::tokenizer {

class Section;

// Part of the text being encoded; never empty.
struct Piece {
  std::string_view text;
  bool opens_text = false;
  double growth = 1;  // How many times longer the steps so far have made it.
};

// Encoding is a chain of steps. Each rewrites or splits a piece and hands the results to the next; the last
// appends tokens.
using Step = std::function<void(Piece, std::vector<TokenId>&)>;

// Hands on the part of `piece` from `begin` to `end`, unless it is empty.
inline void pass_part(const Step& next, Piece piece, std::size_t begin, std::size_t end,
                      std::vector<TokenId>& ids) {
  if (begin < end)
    next({piece.text.substr(begin, end - begin), piece.opens_text && begin == 0, piece.growth}, ids);
}

// Steps that each double a text would soon fill memory. Throws InputError.
void check_growth(double growth);

// Hands on `text` in place of `piece`, unless it is empty.
inline void pass_rewritten(const Step& next, Piece piece, std::string_view text, std::vector<TokenId>& ids) {
  const double growth =
      piece.growth * static_cast<double>(text.size()) / static_cast<double>(piece.text.size());
  check_growth(growth);
  if (!text.empty()) next({text, piece.opens_text, growth}, ids);
}

// Turns the spellings of tokens into parts of the text.
using Decoder = std::function<void(std::vector<std::string>&)>;

// A sequence nests calls, so it must be short. Real ones have fewer than ten members.
constexpr std::size_t max_steps = 64;

// The members of a "Sequence", whose list is under `key`, with nested ones flattened; or just `section`.
std::vector<Section> flattened(const Section& section, std::string_view key);

// Each reads one kind of component of a tokenizer.json, and throws InputError for a type that it lacks.
Step read_normalizer(const Section& section, Step next);
Step read_pre_tokenizer(const Section& section, Step next);
Decoder read_decoder(const Section& section);

// What the Metaspace pre-tokenizer does and its decoder undoes.
struct Metaspace {
  explicit Metaspace(const Section& section);

  std::string space;
  bool before_first_piece = true;
  bool before_later_pieces = true;
};

}  // namespace wattmark::workload::tokenizer
