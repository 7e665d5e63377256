#include <gmock/gmock.h>

#include <charconv>
#include <filesystem>
#include <stdexcept>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "support/scratch.hpp"
#include "target.hpp"

namespace wattmark::fuzz {
namespace {

// A line of a corpus is one input, with the escapes \\, \n, \r, \t and \xNN.
std::vector<char> input_of(std::string_view line) {
  std::vector<char> bytes;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] != '\\') {
      bytes.push_back(line[at]);
    } else if (line.at(++at) != 'x') {
      bytes.push_back(std::string_view("\\\n\r\t").at(std::string_view("\\nrt").find(line[at])));
    } else {
      const std::string_view digits = line.substr(at + 1, 2);
      unsigned char byte = 0;
      require(std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end(),
              "\\x has two digits");
      bytes.push_back(static_cast<char>(byte));
      at += 2;
    }
  }
  return bytes;
}

std::vector<std::string> corpus_names() {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(testing::source_path("tests/fuzz/corpus")))
    names.push_back(file.path().stem());
  return names;
}

class Corpus : public ::testing::TestWithParam<std::string> {};

TEST_P(Corpus, BreaksNoRule) {
  const std::string path = testing::source_path("tests/fuzz/corpus/" + GetParam() + ".txt");
  const std::string text = read_text_file(path, mebibyte);
  std::size_t number = 0, inputs = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    if (line.empty() || line.starts_with('#')) continue;
    ++inputs;
    const std::vector<char> input = input_of(line);
    EXPECT_NO_THROW(targets().at(GetParam())({input.data(), input.size()})) << path << ":" << number;
  }
  EXPECT_GT(inputs, 0U);
}

INSTANTIATE_TEST_SUITE_P(Fuzzing, Corpus, ::testing::ValuesIn(corpus_names()),
                         [](const auto& test) { return test.param; });

TEST(Fuzzing, EveryTargetHasACorpus) {
  for (const auto& [name, target] : targets()) EXPECT_THAT(corpus_names(), ::testing::Contains(name));
}

TEST(Fuzzing, OnlyAClearInputErrorPassesForARefusal) {
  EXPECT_EQ(refusal_of([] { throw InputError({"f", 3}, "bad", "mend it"); }), "refused at line 3: bad");
  EXPECT_THROW(refusal_of([] { throw InputError("bad \x1B[2J", "mend it"); }), std::logic_error);
  EXPECT_THROW(refusal_of([] { throw InputError("bad", ""); }), std::logic_error);
  EXPECT_THROW(refusal_of([] { throw std::out_of_range("at"); }), std::out_of_range);
}

}  // namespace
}  // namespace wattmark::fuzz
