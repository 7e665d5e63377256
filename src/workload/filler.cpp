#include "workload/filler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string_view>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "workload/spec.hpp"

namespace wattmark::workload {
namespace {

constexpr std::string_view common_words =
    "able also area away back ball band bank base been best bill blue body book born "
    "both call camp card care case cast cell city club code cold come cook cool cost "
    "dark data date days deal deep does done door down draw drop each easy else even "
    "ever face fact fair fall fast feed feel feet felt file film find fine fire five "
    "food foot form four free from full fund gain game gets give goal gold gone good "
    "grow hair half hand hard have head held help here hero high hold home host hour "
    "into item join jump just keep kind know land last late lead left less life like "
    "line link list live load long look loss lost love made main make many mark mass "
    "mean meet mind miss mode more most move much must name near need news next nice "
    "note once only open over pack page paid park part pass past path pick plan play "
    "port post pull push race rank rate read real rest rise risk road rock role room "
    "rule safe said same save seen self sell send sent ship show side sign sing site "
    "size skin slow soft sold some song soon sort spot star stay step stop such sure "
    "take talk team tell term test text than that them then they this time told tool "
    "town true turn type unit upon used user uses very view vote wait walk wall want "
    "ways week well went were what when wide wild will wind with word work year your";

// With fewer, unrelated prompts would often begin alike.
constexpr std::size_t fewest_words = 16;
constexpr std::size_t max_word_letters = 6;

bool is_plain_word(std::string_view word) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  return !word.empty() && word.size() <= max_word_letters && std::ranges::all_of(word, is_letter);
}

std::vector<std::string> single_token_words(const Tokenizer& tokenizer, std::size_t wanted) {
  std::vector<std::string> words;
  const auto consider = [&](std::string_view word) {
    if (!is_plain_word(word) || std::ranges::find(words, word) != words.end()) return;
    if (tokenizer.encode(word).size() != 1) return;
    if (tokenizer.encode(fmt::format("{0} {0} {0}", word)).size() == 3) words.emplace_back(word);
  };
  for (const std::string_view word : split(common_words, ' ')) consider(word);
  for (TokenId id = 0; id < tokenizer.vocabulary_size() && words.size() < wanted; ++id) {
    consider(trimmed(tokenizer.decode({&id, 1})));
  }
  return words;
}

std::uint32_t whole_words(double words) {
  return static_cast<std::uint32_t>(std::clamp(std::round(words), 0.0, 4.0 * max_prompt_tokens));
}

}  // namespace

Filler::Filler() {
  const auto words = split(common_words, ' ');
  adopt({words.begin(), words.end()});
}

Filler::Filler(const Tokenizer& tokenizer) {
  const auto words = single_token_words(tokenizer, words_.size());
  if (words.size() < fewest_words) {
    throw InputError(fmt::format("the tokenizer has {} words of one token each, and exact prompts need {}",
                                 words.size(), fewest_words),
                     "leave the tokenizer out, so that lengths are calibrated from the server's counts");
  }
  adopt(words);
}

void Filler::adopt(const std::vector<std::string>& words) {
  for (std::size_t i = 0; i < words_.size(); ++i) {
    const std::string text = ' ' + words[i % words.size()];
    words_[i].size = static_cast<std::uint8_t>(text.copy(words_[i].text.data(), words_[i].text.size()));
    longest_ = std::max(longest_, text.size());
  }
}

std::uint32_t Filler::words_for(std::uint32_t tokens) const {
  return whole_words(tokens / calibration_.tokens_per_word);
}

std::uint32_t Filler::words_for_prompt(std::uint32_t tokens) const {
  return std::max(1U, whole_words((tokens - calibration_.overhead_tokens) / calibration_.tokens_per_word));
}

void Filler::append(std::string& out, std::uint64_t seed, std::uint32_t count, bool opens_text) const {
  if (count == 0) return;
  const std::size_t start = out.size();
  out.resize(start + count * longest_ + sizeof(Word));
  char* end = out.data() + start;
  const Word* const words = words_.data();
  Random random(seed);
  for (std::uint32_t left = count; left > 0;) {
    const std::uint32_t batch = std::min(left, 8U);
    std::uint64_t picks = random.next();
    for (std::uint32_t i = 0; i < batch; ++i, picks >>= 8) {
      const Word& word = words[picks & 0xFF];
      std::memcpy(end, &word, sizeof(Word));
      end += word.size;
    }
    left -= batch;
  }
  out.resize(end - out.data());
  if (opens_text) out.erase(start, 1);
}

}  // namespace wattmark::workload
