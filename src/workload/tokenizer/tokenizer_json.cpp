#include <fmt/core.h>

#include <unordered_map>

#include "base/json.hpp"
#include "base/text.hpp"
#include "workload/tokenizer/added_tokens.hpp"
#include "workload/tokenizer/bpe_model.hpp"
#include "workload/tokenizer/formats.hpp"
#include "workload/tokenizer/section.hpp"
#include "workload/tokenizer/unicode.hpp"

namespace wattmark::workload::tokenizer {
namespace {

Section model_of(const Section& root) {
  auto model = root.child("model");
  if (!model) root.malformed("model", "is missing, so this is not a tokenizer.json");
  return *model;
}

// Runs a tokenizer.json's normaliser on text other than the input.
class LoneNormalizer {
 public:
  explicit LoneNormalizer(const std::optional<Section>& section)
      : step_([this](Piece piece, std::vector<TokenId>&) { result_ = piece.text; }) {
    if (section) step_ = read_normalizer(*section, std::move(step_));
  }
  LoneNormalizer(const LoneNormalizer&) = delete;
  LoneNormalizer& operator=(const LoneNormalizer&) = delete;

  std::string operator()(std::string_view text) {
    std::vector<TokenId> unused;
    step_({text}, unused);
    return std::exchange(result_, {});
  }

 private:
  std::string result_;
  Step step_;
};

// The post-processor, padding and truncation are not read: they only add to a text's own tokens or cut them.
class JsonTokenizer final : public Tokenizer {
 public:
  explicit JsonTokenizer(const Section& root)
      : model_(model_of(root)), id_limit_(model_.vocabulary().id_limit()) {
    auto [raw, normalized] = read_added_tokens(root);
    encode_ = [this](Piece piece, std::vector<TokenId>& ids) { model_.encode(piece.text, ids); };
    if (const auto section = root.child("pre_tokenizer")) encode_ = read_pre_tokenizer(*section, encode_);
    encode_ = added_tokens_step(std::move(normalized), encode_);
    if (const auto section = root.child("normalizer")) encode_ = read_normalizer(*section, encode_);
    encode_ = added_tokens_step(std::move(raw), encode_);
    if (const auto section = root.child("decoder")) decode_ = read_decoder(*section);
  }
  JsonTokenizer(const JsonTokenizer&) = delete;
  JsonTokenizer& operator=(const JsonTokenizer&) = delete;

  std::vector<TokenId> encode(std::string_view text) const override {
    std::vector<TokenId> ids;
    if (!text.empty()) encode_({repaired_utf8(text), true}, ids);
    return ids;
  }

  std::string decode(std::span<const TokenId> ids) const override {
    std::vector<std::string> parts;
    for (const TokenId id : ids) {
      if (const auto added = added_.find(id); added != added_.end()) {
        parts.push_back(added->second);
      } else if (const auto token = model_.vocabulary().token(id)) {
        parts.emplace_back(*token);
      }
    }
    if (!decode_) return joined(parts, " ");
    decode_(parts);
    return joined(parts, "");
  }

  std::size_t vocabulary_size() const override { return id_limit_; }

 private:
  // Those looked for before normalising, and those after.
  std::pair<std::vector<AddedToken>, std::vector<AddedToken>> read_added_tokens(const Section& root) {
    std::vector<AddedToken> raw;
    std::vector<AddedToken> normalized;
    if (!root.find("added_tokens")) return {};
    LoneNormalizer normalize(root.child("normalizer"));
    // As in the `tokenizers` package, new tokens are numbered in order, whatever ids the file gives them.
    auto next_id = static_cast<TokenId>(model_.vocabulary().count());
    std::unordered_map<std::string_view, TokenId> numbered;
    for (const Section& entry : root.children("added_tokens")) {
      const auto content = entry.text("content");
      if (content.empty()) continue;
      const auto known = model_.vocabulary().find(content);
      const auto [place, fresh] = numbered.try_emplace(content, known.value_or(next_id));
      if (fresh && !known) ++next_id;
      const bool is_normalized = entry.flag_or("normalized", !entry.flag_or("special", false));
      AddedToken token{.content = is_normalized ? normalize(content) : std::string(content),
                       .id = place->second,
                       .takes_space_before = entry.flag_or("lstrip", false),
                       .takes_space_after = entry.flag_or("rstrip", false),
                       .single_word = entry.flag_or("single_word", false)};
      added_[token.id] = token.content;
      (is_normalized ? normalized : raw).push_back(std::move(token));
    }
    id_limit_ = std::max<std::size_t>(id_limit_, next_id);
    return {std::move(raw), std::move(normalized)};
  }

  BpeModel model_;
  std::size_t id_limit_;
  std::unordered_map<TokenId, std::string> added_;
  Step encode_;
  Decoder decode_;
};

}  // namespace

std::unique_ptr<Tokenizer> read_tokenizer_json(const std::string& text, const Location& file) {
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  auto error = parser.allocate(text.size(), max_json_depth);
  if (error == simdjson::SUCCESS) error = parser.parse(text).get(root);
  if (error != simdjson::SUCCESS) {
    parse_json(text, {file.file, 1});  // Slower, but its error names the line.
    throw InputError(file, fmt::format("the JSON cannot be read: {}", simdjson::error_message(error)),
                     "use the model's tokenizer.json as it was published");
  }
  return std::make_unique<JsonTokenizer>(Section(root, "", file));
}

}  // namespace wattmark::workload::tokenizer
