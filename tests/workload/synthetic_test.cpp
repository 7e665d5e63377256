#include <cmath>
#include <set>

#include "playback.hpp"

namespace wattmark::workload::playback {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// One token for each word of at most `longest` letters, and one for each letter of any other.
class ShortWordTokenizer final : public Tokenizer {
 public:
  ShortWordTokenizer(std::size_t longest, std::size_t size) : longest_(longest), size_(size) {}

  std::vector<TokenId> encode(std::string_view text) const override {
    std::vector<TokenId> ids;
    for (const auto word : split(text, ' '))
      ids.resize(ids.size() + (word.size() <= longest_ ? 1 : word.size()));
    return ids;
  }
  std::string decode(std::span<const TokenId> ids) const override {
    return ' ' + std::string(1 + ids[0] / 26, static_cast<char>('a' + ids[0] % 26));
  }
  std::size_t vocabulary_size() const override { return size_; }

 private:
  std::size_t longest_, size_;
};

TEST(Filler, HasManyWordsOfOneLength) {
  std::string text;
  Filler().append(text, 1, 10'000, true);
  const auto words = split(text, ' ');
  EXPECT_EQ(words.size(), 10'000);
  EXPECT_EQ(std::set(words.begin(), words.end()).size(), 256);
  EXPECT_EQ(text.size(), 5 * 10'000 - 1);
}

TEST(Filler, AShorterRunIsAPrefixOfALongerOne) {
  std::string longest;
  Filler().append(longest, 3, 40, false);
  for (std::uint32_t words = 0; words < 40; ++words) {
    std::string text;
    Filler().append(text, 3, words, false);
    EXPECT_EQ(text, longest.substr(0, 5 * words));
  }
}

TEST(Filler, TakesWordsFromTheVocabularyWhenCommonOnesSplit) {
  const ShortWordTokenizer tokenizer(3, 26 * 5);
  std::string text;
  Filler(tokenizer).append(text, 1, 999, true);
  EXPECT_EQ(tokenizer.encode(text).size(), 999);
}

TEST(Filler, RefusesAVocabularyOfTooFewWords) {
  EXPECT_THAT(testing::input_error_of([] { Filler{ShortWordTokenizer(1, 5)}; }), HasSubstr("has 5 words"));
}

class Synthetic : public WorkloadTest {
 protected:
  void SetUp() override {
    spec.input = Lengths::fixed(100);
    spec.output = Lengths::fixed(2);
  }
};

TEST_F(Synthetic, PromptsHaveTheAskedLengthOnBothEndpoints) {
  for (const Endpoint endpoint : {Endpoint::chat, Endpoint::completions}) {
    spec.endpoint = endpoint;
    load();
    const Requests requests = play(0);
    ASSERT_EQ(requests.size(), 1);
    EXPECT_EQ(requests[0].roles, endpoint == Endpoint::chat ? Strings{"user"} : Strings{});
    EXPECT_EQ(requests[0].words(), 100);
    EXPECT_EQ(requests[0].turn.input_tokens, 100);
    EXPECT_EQ(requests[0].turn.output_tokens, 2);
    EXPECT_EQ(requests[0].turn.planned_cached_tokens, 0);
  }
}

TEST_F(Synthetic, CalibrationFitsAServerThatCountsBytes) {
  filler.calibrate({.tokens_per_word = 5, .overhead_tokens = 50});
  spec.input = Lengths::fixed(1000);
  load();
  EXPECT_EQ(first(0).text.size() + 51, 1000);
  spec.input = Lengths::fixed(10);
  load();
  EXPECT_EQ(first(0).words(), 1);
}

TEST_F(Synthetic, TheSamePlanGivesTheSamePromptsAndOthersShareNoPrefix) {
  load();
  const std::string before = first(5).text;
  load();
  EXPECT_EQ(first(5).text, before);

  std::set<std::string> openings;
  for (casting.seed = 0; casting.seed < 20; ++casting.seed) {
    for (std::uint64_t number = 0; number < 50; ++number) openings.insert(first(number).text.substr(0, 20));
  }
  EXPECT_EQ(openings.size(), 1000);
}

TEST_F(Synthetic, UniformLengthsCoverTheirRangeAndTheShapeStatesIt) {
  spec.input = {.mean = 10, .min = 8, .max = 10};
  load();
  std::set<std::size_t> lengths;
  for (std::uint64_t number = 0; number < 100; ++number) lengths.insert(first(number).words());
  EXPECT_THAT(lengths, ElementsAre(8, 9, 10));
  const records::WorkloadShape shape = workload->shape();
  EXPECT_EQ(shape.isl, 10);
  EXPECT_EQ(shape.settings.at("input_min_tokens"), "8");
  EXPECT_EQ(shape.settings.at("input_max_tokens"), "10");
}

TEST_F(Synthetic, NormalLengthsHaveTheirMeanAndDeviation) {
  spec.output = {.mean = 200, .min = 1, .max = 1000, .deviation = 20};
  load();
  double sum = 0;
  double squares = 0;
  for (std::uint64_t number = 0; number < 2000; ++number) {
    const double offset = *first(number).turn.output_tokens - 200.0;
    sum += offset;
    squares += offset * offset;
  }
  EXPECT_NEAR(sum / 2000, 0, 1.5);
  EXPECT_NEAR(std::sqrt(squares / 2000), 20, 1);
}

TEST_F(Synthetic, PromptsShareExactlyTheirPoolsPrefix) {
  spec.prefix_tokens = 30;
  spec.prefix_pool = 2;
  load();
  EXPECT_EQ(first(0).words(), 130);
  EXPECT_EQ(first(0).turn.input_tokens, 130);
  EXPECT_EQ(first(2).turn.planned_cached_tokens, 30);
  EXPECT_EQ(shared_words(first(0).text, first(2).text), 30);
  EXPECT_EQ(shared_words(first(0).text, first(1).text), 0);
}

TEST_F(Synthetic, LaterTurnsCarryTheHistoryAndWait) {
  spec.turns = 3;
  spec.turn_delay_s = 0.25;
  load();
  const Requests turns = play(0, "say \"hi\"\n");
  ASSERT_EQ(turns.size(), 3);
  EXPECT_THAT(turns[2].roles, ElementsAre("user", "assistant", "user", "assistant", "user"));
  EXPECT_EQ(turns[2].contents[0], turns[0].text);
  EXPECT_EQ(turns[2].contents[1], "say \"hi\"\n");
  EXPECT_EQ(turns[2].words(), 304);
  EXPECT_EQ(turns[2].turn.input_tokens, 304);
  EXPECT_EQ(turns[2].turn.planned_cached_tokens, 204);
  EXPECT_EQ(turns[2].turn.number, 2);
  EXPECT_EQ(turns[2].delay_s(), 0.25);
}

TEST_F(Synthetic, AFailedTurnDoesNotLightenTheNext) {
  spec.turns = 2;
  for (const Endpoint endpoint : {Endpoint::chat, Endpoint::completions}) {
    spec.endpoint = endpoint;
    load();
    EXPECT_EQ(play(0, "")[1].words(), 202);
    EXPECT_EQ(play(0, "two words")[1].words(), 202);
  }
}

TEST_F(Synthetic, EverySettingThatShapesRequestsChangesTheShape) {
  const std::vector<void (*)(Spec&)> changes{
      [](Spec&) {},
      [](Spec& s) { s.endpoint = Endpoint::completions; },
      [](Spec& s) { s.input->min = 50; },
      [](Spec& s) { s.input->deviation = 5; },
      [](Spec& s) { s.output->max = 9; },
      [](Spec& s) { s.prefix_tokens = 8; },
      [](Spec& s) { s.prefix_pool = 2; },
      [](Spec& s) { s.turns = 2; },
      [](Spec& s) { s.turns_deviation = 1; },
      [](Spec& s) { s.turn_delay_s = 1; },
      [](Spec& s) { s.turn_delay_deviation_s = 1; },
  };
  std::set<std::string> shapes;
  for (const auto change : changes) {
    change(spec);
    load();
    shapes.insert(compact_json(records::to_json(workload->shape())));
  }
  EXPECT_EQ(shapes.size(), changes.size());
}

TEST_F(Synthetic, RefusesWhatCannotBeSent) {
  const auto error = [&] { return testing::input_error_of([&] { load(); }); };
  spec.input = Lengths::fixed(0);
  EXPECT_THAT(error(), HasSubstr("input length of 0 tokens"));
  spec.input = {.mean = 5, .min = 9, .max = 5};
  EXPECT_THAT(error(), HasSubstr("above the greatest"));
  spec.input = Lengths::fixed(max_prompt_tokens);
  spec.turns = 2;
  EXPECT_THAT(error(), HasSubstr("past the limit"));
  spec.input.reset();
  EXPECT_THAT(error(), HasSubstr("nothing to send"));
}

}  // namespace
}  // namespace wattmark::workload::playback
