#include <fmt/core.h>
#include <openssl/evp.h>

#include <array>
#include <filesystem>

#include "base/text.hpp"
#include "workload/tokenizer/formats.hpp"
#include "workload/tokenizer/merging.hpp"
#include "workload/tokenizer/pattern.hpp"
#include "workload/tokenizer/unicode.hpp"
#include "workload/tokenizer/vocabulary.hpp"

namespace wattmark::workload::tokenizer {
namespace {

// The published vocabularies, which their sizes tell apart.
std::optional<std::string> published_rule(std::size_t token_count) {
  const std::string ending = "(?i:'s|'t|'re|'ve|'m|'ll|'d)";
  const std::string lead = R"([^\r\n\p{L}\p{N}]?)";
  const std::string uncased_words = ending + "|" + lead + R"(\p{L}+|)";
  const auto cased_words = [&](std::string_view restriction) {
    return fmt::format("{0}[{1}{3}]*[{2}{3}]+{4}?|{0}[{1}{3}]+[{2}{3}]*{4}?|", lead,
                       R"(\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M})", R"(\p{Ll}\p{Lm}\p{Lo}\p{M})", restriction, ending);
  };
  const auto rest = [](std::string_view digits, std::string_view after_symbols) {
    return fmt::format(R"(\p{{N}}{}| ?[^\s\p{{L}}\p{{N}}]+[\r\n{}]*|\s*[\r\n]+|\s+(?!\S)|\s+)", digits,
                       after_symbols);
  };
  switch (token_count) {
    case 50256:  // GPT-2, r50k_base
    case 50280:  // p50k_base
      return std::string(gpt2_splitting_rule);
    case 100256:  // cl100k_base
    case 128000:  // Llama 3
      return uncased_words + rest("{1,3}", "");
    case 151643:  // Qwen
      return uncased_words + rest("", "");
    case 163584:  // Kimi K2
      return R"(\p{Han}+|)" + cased_words(R"(&&[^\p{Han}])") + rest("{1,3}", "");
    case 199998:  // o200k_base, gpt-oss
    case 200000:  // Llama 4
      return cased_words("") + rest("{1,3}", "/");
    default:
      return {};
  }
}

// A vocabulary trained under any later rule has tokens such as ".com" or ";\n", which GPT-2's rule cuts.
bool fits_rule(const Vocabulary& vocabulary, const Pattern& rule) {
  for (TokenId id = 0; id < vocabulary.id_limit(); ++id) {
    const auto token = vocabulary.token(id);
    if (token && is_utf8(*token) && rule.cut(*token).size() > 1) return false;
  }
  return true;
}

Pattern splitting_rule(const Vocabulary& vocabulary, const Location& file) {
  const std::string own = file.file + ".pattern";
  if (std::error_code ignored; std::filesystem::exists(own, ignored)) {
    std::string rule = read_text_file(own, mebibyte);
    while (rule.ends_with('\n')) rule.pop_back();
    if (rule.empty()) throw InputError({own}, "the file is empty", "write the splitting rule in it");
    return Pattern::regex(rule, {own, 1});
  }
  if (const auto rule = published_rule(vocabulary.count())) return Pattern::regex(*rule);
  Pattern gpt2 = Pattern::regex(gpt2_splitting_rule);
  if (fits_rule(vocabulary, gpt2)) return gpt2;
  throw InputError(
      file,
      fmt::format("a tiktoken file holds no splitting rule, and none is known for this one of {} tokens",
                  vocabulary.count()),
      fmt::format("use the model's tokenizer.json, or write its regular expression (pat_str) in {}", own));
}

std::optional<std::string> from_base64(std::string_view text) {
  if (text == "=") return "";  // How Whisper's vocabulary writes its empty token.
  const std::size_t padding = text.size() - std::min(text.find('='), text.size());
  if (text.size() % 4 != 0 || padding > 2 || (padding > 0 && text.back() != '=')) return {};
  std::string bytes(text.size() / 4 * 3, '\0');
  const int length =
      EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                      reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
  if (length != std::ssize(bytes)) return {};
  bytes.resize(bytes.size() - padding);
  return bytes;
}

Vocabulary read_ranks(std::string_view text, const Location& file) {
  Vocabulary vocabulary(std::min<std::size_t>(std::ranges::count(text, '\n'), max_token_id) + 1);
  for_each_line(text, [&](std::string_view line, std::size_t number) {
    const auto gap = std::min(line.find_first_of(" \t"), line.size());
    const auto token = from_base64(line.substr(0, gap));
    const auto rank = parse_integer(trimmed(line.substr(gap)));
    if (!token || !rank || *rank < 0 || *rank > max_token_id) {
      throw InputError({file.file, number},
                       fmt::format("'{}' is not a token in base64 and its rank", printable(line, 60)),
                       "give a tiktoken file or a tokenizer.json");
    }
    if (!vocabulary.add(*token, static_cast<TokenId>(*rank))) {
      throw InputError({file.file, number}, "an earlier line has this token or this rank",
                       "use the file as it was published");
    }
  });
  return vocabulary;
}

class Tiktoken final : public Tokenizer {
 public:
  Tiktoken(std::string_view text, const Location& file)
      : vocabulary_(read_ranks(text, file)),
        byte_tokens_(find_byte_tokens(file)),
        rule_(splitting_rule(vocabulary_, file)) {}

  std::vector<TokenId> encode(std::string_view text) const override {
    const std::string valid = repaired_utf8(text);
    std::vector<TokenId> ids;
    for (const Stretch& stretch : rule_.cut(valid)) {
      if (stretch.matched) encode_word(stretch.of(valid), ids);
    }
    return ids;
  }

  std::string decode(std::span<const TokenId> ids) const override {
    std::string bytes;
    for (const TokenId id : ids) bytes += vocabulary_.token(id).value_or("");
    return repaired_utf8(bytes);
  }

  std::size_t vocabulary_size() const override { return vocabulary_.id_limit(); }

 private:
  std::array<TokenId, 256> find_byte_tokens(const Location& file) const {
    std::array<TokenId, 256> ids{};
    for (std::size_t byte = 0; byte < ids.size(); ++byte) {
      const auto id = vocabulary_.find(std::string(1, static_cast<char>(byte)));
      if (!id) {
        throw InputError(file, fmt::format("no token stands for the byte 0x{:02X}", byte),
                         "check that the file is whole");
      }
      ids[byte] = *id;
    }
    return ids;
  }

  void encode_word(std::string_view word, std::vector<TokenId>& ids) const {
    if (word.empty()) return;
    if (const auto id = vocabulary_.find(word)) return ids.push_back(*id);
    const std::size_t start = ids.size();
    for (const unsigned char byte : word) ids.push_back(byte_tokens_[byte]);
    merge_pairs(ids, start, [&](TokenId, TokenId, std::size_t begin, std::size_t end) {
      const auto id = vocabulary_.find(word.substr(begin, end - begin));
      return id ? std::optional(Merge{*id, *id}) : std::nullopt;
    });
  }

  Vocabulary vocabulary_;
  std::array<TokenId, 256> byte_tokens_;
  Pattern rule_;
};

}  // namespace

std::unique_ptr<Tokenizer> read_tiktoken(std::string_view text, const Location& file) {
  return std::make_unique<Tiktoken>(text, file);
}

}  // namespace wattmark::workload::tokenizer
