// Text, JSON and users' files.
#include "base/text.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <filesystem>

#include "base/json.hpp"
#include "base/text_file.hpp"
#include "support/scratch.hpp"

namespace wattmark {
namespace {

using namespace std::string_literals;
using ::testing::HasSubstr;

TEST(Text, ANumberIsTheWholeTextAndFinite) {
  EXPECT_EQ(parse_double("+1.5e3"), 1500);
  EXPECT_EQ(parse_integer("-7"), -7);
  for (const char* text : {"", "1 ", "1,5", "nan", "inf", "1e999", "+-1", "0x10"})
    EXPECT_FALSE(parse_double(text)) << text;
  for (const char* text : {"1.0", "9223372036854775808", "+"}) EXPECT_FALSE(parse_integer(text)) << text;
}

TEST(Text, PrintableHasNoControlsAndIsCutBetweenCharacters) {
  EXPECT_EQ(printable("a\x1b[2J\r\n\xC2\x9B\xFF"), "a [2J   \uFFFD");
  EXPECT_EQ(printable("日本語", 8), "日本…");
  EXPECT_EQ(printable("日本語", 9), "日本語");
}

TEST(Text, SplitsCountsAndSuggests) {
  EXPECT_THAT(split(",a,", ','), ::testing::ElementsAre("", "a", ""));
  EXPECT_EQ(count_words(" a\tbc \n é"), 3U);
  EXPECT_EQ(count_words(" "), 0U);
  EXPECT_EQ(nearest_word("Concurency", std::vector{"currency"s, "concurrency"s}), "concurrency");
}

TEST(Text, ASecretIsKnownByItsName) {
  for (const char* name :
       {"--api-key", "HF_TOKEN", "client_secret", "Authorization", "accessToken", "VIDEOS_TOKEN"})
    EXPECT_TRUE(names_a_secret(name)) << name;
  for (const char* name : {"max_tokens", "eos_token", "--stop-token", "tokenizer"})
    EXPECT_FALSE(names_a_secret(name)) << name;
}

TEST(Json, AnyTextSurvivesBeingWrittenAndRead) {
  std::string text = "é🙂";
  for (int byte = 0; byte < 128; ++byte) text += static_cast<char>(byte);
  const json::value value{{text, json::array{text, 0.5, -1, 18446744073709551615U, true, nullptr}}};
  EXPECT_EQ(try_parse_json(compact_json(value)), value);
  EXPECT_EQ(try_parse_json(pretty_json(value)), value);
  EXPECT_EQ(compact_json(json::array{0.1, NAN, HUGE_VAL}), "[0.1,null,null]");
}

TEST(Json, AFaultNamesItsLine) {
  const auto error_of = [](const std::string& text) {
    return testing::input_error_of([&] { parse_json(text, {"f.json", 10}); });
  };
  EXPECT_THAT(error_of("{\n\"a\": 1,\n\"b\": x}"), HasSubstr("f.json:12: error: not valid JSON at 'x}'"));
  EXPECT_THAT(error_of("[1,\n2"), HasSubstr("f.json:11: error: the JSON ends too early"));
  EXPECT_THAT(error_of("{} {}"), HasSubstr("not valid JSON"));
  EXPECT_THAT(error_of(std::string(100'000, '[')), HasSubstr("deeper than 64"));
}

TEST(Json, AMemberThatIsNullOrOfAnotherKindIsAbsent) {
  const json::value value = *try_parse_json(R"({"zero": 0, "none": null, "text": "1"})");
  EXPECT_EQ(number_member(value, "zero"), 0);
  EXPECT_EQ(member(value, "none"), nullptr);
  EXPECT_FALSE(number_member(value, "text"));
  EXPECT_FALSE(string_member(json::array{}, "text"));
}

TEST(TextFile, ReadsAlikeHoweverItWasSaved) {
  const testing::Scratch scratch;
  for (const std::string& bytes : {"a\né\n"s,
                                   "\xEF\xBB\xBF"
                                   "a\r\né\r\n"s,
                                   "a\ré\r\x1A"s,
                                   "\xFF\xFE"
                                   "a\0\r\0\n\0\xE9\0\n\0"s,
                                   "\0a\0\n\0\xE9\0\n"s}) {
    EXPECT_EQ(read_text_file(scratch.write("f", bytes), mebibyte), "a\né\n");
  }
}

TEST(TextFile, WhatIsNotTextOrTooLargeIsRefusedWithItsCause) {
  const testing::Scratch scratch;
  const auto error_of = [](const std::string& path) {
    return testing::input_error_of([&] { read_text_file(path, mebibyte); });
  };
  EXPECT_THAT(error_of(scratch.write("f", "ab\ncaf\xE9\n")), HasSubstr("f:2: error: byte 0xE9"));
  EXPECT_THAT(error_of(scratch.write("f",
                                     "\xFF\xFE"
                                     "a")),
              HasSubstr("whole UTF-16"));
  EXPECT_THAT(error_of(scratch.write("f", std::string(mebibyte + 1, 'a'))), HasSubstr("limit of 1 MiB"));
  EXPECT_THAT(error_of("/dev/zero"), HasSubstr("limit of 1 MiB"));
  EXPECT_THAT(error_of(scratch.path("missing")), HasSubstr("No such file"));
  EXPECT_THAT(error_of(scratch.path("")), HasSubstr("directory"));
}

TEST(TextFile, LinesKeepTheirNumbersPastBlankOnes) {
  std::string seen;
  for_each_line("a\n\n \t\n\xEF\xBB\xBF b ", [&](std::string_view line, std::size_t number) {
    seen.append(std::to_string(number)).append(line);
  });
  EXPECT_EQ(seen, "1a4b");
}

TEST(TextFile, AWriteMakesItsFolderAndAFailedOneLeavesNothing) {
  const testing::Scratch scratch;
  write_file(scratch.path("new/f"), "text");
  EXPECT_THROW(write_file(scratch.path("new"), "over a folder"), Failure);
  EXPECT_EQ(read_text_file(scratch.path("new/f"), mebibyte), "text");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path("")), {}), 1);
}

}  // namespace
}  // namespace wattmark
