#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/text_file.hpp"
#include "workload/tokenizer.hpp"

namespace wattmark::workload::tokenizer {

// The largest tokenizers in use are under 40 MiB.
constexpr std::size_t max_tokenizer_bytes = 256 * mebibyte;

// Both throw InputError.
std::unique_ptr<Tokenizer> read_tokenizer_json(const std::string& text, const Location& file);
// The format holds no splitting rule. It is taken from the file FILE.pattern if there is one, else told from
// the vocabulary.
std::unique_ptr<Tokenizer> read_tiktoken(std::string_view text, const Location& file);

}  // namespace wattmark::workload::tokenizer
