#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "workload/tokenizer.hpp"

namespace wattmark::workload {

// How a server counts filler: tokens = overhead + words * per word, for a prompt of one message.
struct Calibration {
  double tokens_per_word = 1;
  double overhead_tokens = 0;  // The chat template and any start token.
};

// Meaningless text of a known length. Words are plain letters, so they need no JSON escaping.
class Filler {
 public:
  // Common English words, one token each in most vocabularies. All have four letters, so a server that
  // counts bytes also counts each word alike.
  Filler();
  // Words that are exactly one token each under `tokenizer`, first in a text or after a space.
  // Throws InputError if it has too few.
  explicit Filler(const Tokenizer& tokenizer);

  void calibrate(const Calibration& calibration) { calibration_ = calibration; }

  // Words that make `tokens` tokens of text.
  std::uint32_t words_for(std::uint32_t tokens) const;
  // Words that make the server count `tokens` for a whole prompt; at least 1.
  std::uint32_t words_for_prompt(std::uint32_t tokens) const;

  // Appends the first `count` words of the text that `seed` names: a shorter run is a prefix of a longer one.
  // With `opens_text` no space comes before the first word.
  void append(std::string& out, std::uint64_t seed, std::uint32_t count, bool opens_text) const;

 private:
  // A space and a word, padded so that one fixed-size copy writes it.
  struct Word {
    std::array<char, 7> text{};
    std::uint8_t size = 0;
  };

  void adopt(const std::vector<std::string>& words);

  std::array<Word, 256> words_;  // One random byte picks a word.
  std::size_t longest_ = 0;
  Calibration calibration_;
};

}  // namespace wattmark::workload
