#pragma once

#include <string>
#include <vector>

#include "workload/tokenizer/steps.hpp"

namespace wattmark::workload::tokenizer {

// A token that is found in the text whole, before the model sees it.
struct AddedToken {
  std::string content;
  TokenId id = 0;
  bool takes_space_before = false;
  bool takes_space_after = false;
  bool single_word = false;
};

// Picks out the tokens, leftmost and then longest first, and hands on the text between them.
Step added_tokens_step(std::vector<AddedToken> tokens, Step next);

}  // namespace wattmark::workload::tokenizer
