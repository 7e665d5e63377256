#include "workload/tokenizer.hpp"

#include <gmock/gmock.h>

#include <thread>

#include "support/scratch.hpp"

namespace wattmark::workload {
namespace {

class TokenizerFiles : public ::testing::Test {
 protected:
  using Ids = std::vector<TokenId>;

  static std::string json_with(const std::string& members, const std::string& model_members = "") {
    return "{" + members + R"("model": {)" + model_members +
           R"("vocab": {"a": 0, "b": 1, "aa": 2, "ab": 3, "aaaa": 4},)" +
           R"("merges": ["a b", ["a", "a"], "aa aa"]}})";
  }

  static std::string splitting_on(const std::string& regex) {
    return json_with(R"("pre_tokenizer": {"type": "Split", "pattern": {"Regex": ")" + regex + R"("}},)");
  }

  // Every byte at its own value, then the lines given.
  static std::string tiktoken_with(const std::string& lines) {
    const std::string digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (int byte = 0; byte < 256; ++byte) {
      text += std::string{digits[byte / 4], digits[byte % 4 * 16]} + "== " + std::to_string(byte) + "\n";
    }
    return text + lines;
  }

  std::unique_ptr<Tokenizer> load(const std::string& content, const std::string& name = "t") const {
    return load_tokenizer(scratch_.write(name, content));
  }

  void expect_refusal(const std::string& content, const std::string& cause,
                      const std::string& name = "t") const {
    EXPECT_THAT(testing::input_error_of([&] { load(content, name); }), ::testing::HasSubstr(cause));
  }

  testing::Scratch scratch_;
};

TEST_F(TokenizerFiles, MergesGoByRankThenFromTheLeft) {
  const auto tokenizer = load(json_with(""));
  EXPECT_EQ(tokenizer->encode("aab"), (Ids{0, 3}));
  EXPECT_EQ(tokenizer->encode("aaaaa"), (Ids{4, 0}));
  EXPECT_EQ(tokenizer->encode(""), Ids{});
}

TEST_F(TokenizerFiles, IgnoreMergesTakesAWholeWordThatNoMergeMakes) {
  const std::string model = R"("vocab": {"a": 0, "b": 1, "ba": 2}, "merges": []}})";
  EXPECT_EQ(load(R"({"model": {)" + model)->encode("ba"), (Ids{1, 0}));
  EXPECT_EQ(load(R"({"model": {"ignore_merges": true, )" + model)->encode("ba"), Ids{2});
}

TEST_F(TokenizerFiles, AddedTokensCountInTheVocabulary) {
  const auto tokenizer = load(json_with(R"("added_tokens": [{"id": 5, "content": "<s>"}],)"));
  EXPECT_EQ(tokenizer->vocabulary_size(), 6U);
  EXPECT_EQ(tokenizer->encode("a<s>b"), (Ids{0, 5, 1}));
  EXPECT_EQ(tokenizer->decode(Ids{5, 99}), "<s>");
}

// Work that grew with the square of the length would outlast the test's time limit.
TEST_F(TokenizerFiles, AVeryLongWordIsEncoded) {
  const std::string word(200'000, 'a');
  EXPECT_EQ(load(splitting_on(R"([a-z&&[^b]]+)"))->encode(word), Ids(50'000, 4));
  EXPECT_EQ(load(tiktoken_with("YWE= 256\n"))->encode(word), Ids(100'000, 256));
}

TEST_F(TokenizerFiles, MalformedUtf8BecomesReplacementCharacters) {
  const auto tokenizer = load(tiktoken_with(""));
  EXPECT_EQ(tokenizer->decode(tokenizer->encode("a\xF0\x9F\x98 \xED\xA0\xC3")), "a\uFFFD \uFFFD\uFFFD\uFFFD");
  EXPECT_EQ(tokenizer->decode(Ids{0xC3, 0xA9, 0xC3}), "é\uFFFD");
}

TEST_F(TokenizerFiles, ThreadsCanShareOne) {
  const auto tokenizer = load(splitting_on("ab|a+"));
  std::vector<std::jthread> threads;
  for (std::size_t length = 1; length <= 4; ++length) {
    threads.emplace_back([&tokenizer, length] {
      for (int turn = 0; turn < 500; ++turn) {
        ASSERT_EQ(tokenizer->encode(std::string(length * 4, 'a')), Ids(length, 4));
      }
    });
  }
}

TEST_F(TokenizerFiles, ATiktokenFileOfUnknownRuleNeedsItsPattern) {
  const std::string with_dot_a = tiktoken_with("LmE= 256\n");
  expect_refusal(with_dot_a, "t.pattern");
  scratch_.write("t.pattern", "\\.?\\p{L}\r\n");
  EXPECT_EQ(load(with_dot_a)->encode(".aa"), (Ids{256, 'a'}));
}

TEST_F(TokenizerFiles, AFolderGivesItsOneTokenizer) {
  const auto refusal = [&] { return testing::input_error_of([&] { load_tokenizer(scratch_.path("")); }); };
  EXPECT_THAT(refusal(), ::testing::HasSubstr("no tokenizer.json"));
  scratch_.write("a.tiktoken", tiktoken_with(""));
  EXPECT_EQ(load_tokenizer(scratch_.path(""))->vocabulary_size(), 256U);
  scratch_.write("b.tiktoken", tiktoken_with(""));
  EXPECT_THAT(refusal(), ::testing::HasSubstr("2 tokenizers"));
  scratch_.write("tokenizer.json", "\xEF\xBB\xBF\r\n" + json_with(""));
  EXPECT_EQ(load_tokenizer(scratch_.path(""))->vocabulary_size(), 5U);
}

TEST_F(TokenizerFiles, WhatIsNotSupportedIsRefusedByName) {
  expect_refusal(json_with("", R"("type": "Unigram",)"), R"('model.type' is "Unigram")");
  expect_refusal(json_with("", R"("dropout": 0.1,)"), "'model.dropout'");
  expect_refusal(json_with("", R"("end_of_word_suffix": "</w>",)"), "'model.end_of_word_suffix'");
  expect_refusal(
      json_with(R"("normalizer": {"type": "Sequence", "normalizers": [{"type": "Precompiled"}]},)"),
      R"('normalizer.normalizers[0].type' is "Precompiled")");
  expect_refusal(json_with(R"("pre_tokenizer": {"type": "UnicodeScripts"},)"), "UnicodeScripts");
  expect_refusal(json_with(R"("decoder": {"type": "CTC"},)"), "CTC");
  expect_refusal(splitting_on(R"(\\h+)"), R"(it uses '\h')");
  expect_refusal(splitting_on("a{1,3}+"), "it uses '}+'");
  expect_refusal(splitting_on("[a&&b]"), "it uses '&&'");
  expect_refusal(std::string("\n\x0E\n\x05<unk>\x15\0\0", 12), "SentencePiece's binary", "tokenizer.model");
  expect_refusal("GGUF", "GGUF file", "model.gguf");
}

TEST_F(TokenizerFiles, AMalformedFileNamesTheFault) {
  expect_refusal(" \n", "is empty");
  expect_refusal("version https://git-lfs.github.com/spec/v1\n", "git lfs pull");
  expect_refusal("{\n\"model\":\n,}", "t:3:");
  expect_refusal(R"({"tokenizer_class": "GPT2Tokenizer"})", "not a tokenizer.json");
  expect_refusal(R"({"model": {"vocab": {"a": 0}, "merges": ["a c"]}})", "'model.merges[0]' needs 'c'");
  expect_refusal(R"({"model": {"vocab": {"a": 0}, "merges": [7]}})", "not a pair");
  expect_refusal(R"({"model": {"vocab": {"a": 0, "b": 0}, "merges": []}})", "repeats");
  expect_refusal(R"({"model": {"vocab": {"a": 4000000000}, "merges": []}})", "gives 'a' no id");
  expect_refusal(json_with("", R"("fuse_unk": "yes",)"), "'model.fuse_unk' is not true or false");
  expect_refusal(splitting_on("[a"), "ends too soon");
  expect_refusal(splitting_on("(a"), "parenthesis");
  expect_refusal(tiktoken_with("YW!= 256\n"), "t:257:");
  expect_refusal(tiktoken_with("YWE= -1\n"), "t:257:");
  expect_refusal(tiktoken_with("YWE= 255\n"), "an earlier line");
  expect_refusal("YQ== 0\n", "byte 0x00");
}

}  // namespace
}  // namespace wattmark::workload
