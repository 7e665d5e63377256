#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wattmark::workload {

using TokenId = std::uint32_t;

// Safe to share between threads.
class Tokenizer {
 public:
  virtual ~Tokenizer() = default;
  // The text's own tokens, without any that a model adds at its start or end.
  virtual std::vector<TokenId> encode(std::string_view text) const = 0;
  virtual std::string decode(std::span<const TokenId> ids) const = 0;
  virtual std::size_t vocabulary_size() const = 0;
};

// `name` is a tokenizer.json or tiktoken file, a folder that holds one, or a model on the Hugging Face hub,
// which is downloaded once and cached. Throws InputError.
std::unique_ptr<Tokenizer> load_tokenizer(const std::string& name);

}  // namespace wattmark::workload
