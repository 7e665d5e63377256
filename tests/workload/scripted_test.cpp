#include "playback.hpp"

namespace wattmark::workload::playback {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;
using ::testing::StartsWith;

class Mooncake : public WorkloadTest {
 protected:
  static constexpr std::string_view rows =
      R"({"timestamp": 1000, "input_length": 1100, "output_length": 5, "hash_ids": [1, 2, 3]}
{"timestamp": 1000, "input_length": 1500, "output_length": 6, "hash_ids": [1, 2, 4]}
{"timestamp": 7000, "input_length": 512, "output_length": 7, "hash_ids": [5]}
)";

  double start_s(std::uint64_t number) const { return to_seconds(workload->scheduled_at(number).value()); }
};

TEST_F(Mooncake, EqualIdsGiveEqualTextAndOthersDiffer) {
  load(rows);
  EXPECT_EQ(workload->size(), 3);
  EXPECT_EQ(workload->shape().kind, "mooncake");
  EXPECT_EQ(first(1).words(), 1500);
  EXPECT_EQ(first(1).turn.output_tokens, 6);
  EXPECT_EQ(first(1).turn.planned_cached_tokens, 1024);
  EXPECT_EQ(shared_words(first(0).text, first(1).text), 1024);
  EXPECT_EQ(shared_words(first(0).text, first(2).text), 0);
}

TEST_F(Mooncake, ALaterPassHasFreshPrefixesAndKeepsItsOwnSharing) {
  load(rows);
  EXPECT_EQ(shared_words(first(0).text, first(3).text), 0);
  EXPECT_EQ(shared_words(first(3).text, first(4).text), 1024);
  const std::string before = first(0).text;
  ++casting.seed;
  EXPECT_EQ(shared_words(before, first(0).text), 0);
}

TEST_F(Mooncake, RoundingDoesNotAddUpOverBlocks) {
  std::string ids = "0";
  for (int id = 1; id < 100; ++id) ids += "," + std::to_string(id);
  filler.calibrate({.tokens_per_word = 5, .overhead_tokens = 50});
  load(R"({"input_length": 51200, "hash_ids": [)" + ids + "]}");
  EXPECT_EQ(first(0).words() * 5 + 50, 51200);
}

TEST_F(Mooncake, TheScheduleStartsAtZeroAndKeepsItsRateOverPasses) {
  load(rows);
  EXPECT_THAT((std::vector{start_s(0), start_s(1), start_s(2), start_s(3), start_s(5)}),
              ElementsAre(0, 0, 6, 9, 15));
  spec.idle_gap_cap_s = 2;
  load();
  EXPECT_EQ(start_s(2), 2);
}

TEST_F(Mooncake, UnsortedRowsPlayInTimeOrder) {
  load(R"({"timestamp": 50, "input_length": 3}
{"timestamp": 20.5, "input_length": 4})");
  EXPECT_EQ(first(0).words(), 4);
  EXPECT_DOUBLE_EQ(start_s(1), 0.0295);
}

TEST_F(Mooncake, LimitsEntriesAndThenContext) {
  spec.max_entries = 2;
  spec.max_context_tokens = 1105;
  load(std::string(rows) + "never read");
  EXPECT_EQ(workload->size(), 1);
  EXPECT_THAT(workload->warnings(), ElementsAre(StartsWith("dropped_conversations: 1 of 2")));
  spec.max_context_tokens = 1104;
  EXPECT_THAT(refusal(rows), HasSubstr("allow at least 1105 tokens"));
}

TEST_F(Mooncake, RowsOfASessionAreOneConversation) {
  load(R"({"session_id": "a", "input_length": 10, "output_length": 2}
{"session_id": 2, "text_input": "other"}
{"session_id": "a", "delay": 1500, "text_input": "and then?", "output_length": 2}
{"session_id": "a", "input_length": 20, "hash_ids": [1]})");
  EXPECT_EQ(workload->size(), 2);
  EXPECT_FALSE(workload->scheduled_at(0));
  const Requests turns = play(0);
  ASSERT_EQ(turns.size(), 3);
  EXPECT_THAT(turns[1].contents, ElementsAre(turns[0].text, "fine thanks", "and then?"));
  EXPECT_EQ(turns[1].delay_s(), 1.5);
  EXPECT_EQ(turns[2].words(), 20);
}

TEST_F(Mooncake, ABadRowNamesItsLine) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {R"({"timestamp": 1, "input_length": 20, "hash_ids": [1, 2]})", "but 'hash_ids' has 2"},
      {R"({"timestamp": 1, "input_length": 513, "hash_ids": [1]})", "but 'hash_ids' has 1"},
      {R"({"timestamp": 1, "input_length": 5, "hash_ids": [1.5]})", "'hash_ids' holds 1.5"},
      {R"({"timestamp": 1, "input_length": -5})", "'input_length' holds -5"},
      {R"({"timestamp": 1, "input_length": 1e12})", "from 1 to 16000000"},
      {R"({"timestamp": "1", "input_length": 5})", "make it a number"},
      {R"({"timestamp": 1, "Input_Length": 5})", "rename 'Input_Length'"},
      {R"({"timestamp": 1, "input_length": 5, "text": "a"})", "has both"},
      {R"({"timestamp": 1, "text": "a", "image": "a.png"})", "'image' is not supported"},
      {R"({"timestamp": 1})", "has no prompt"},
      {R"({"input_length": 5})", "no 'timestamp'"},
      {R"({"timestamp": 1, "input_length": 5)", "ends too early"},
      {R"({"timestamp": 1, "a": )" + std::string(1000, '['), "nests deeper"},
      {"timestamp,input_length", "expected a JSON object"},
  };
  for (const auto& [row, cause] : faults) {
    EXPECT_THAT(refusal(std::string(rows) + "\n" + row + "\n" + std::string(rows)),
                AllOf(HasSubstr("input.jsonl:5: "), HasSubstr(cause)));
  }
  EXPECT_THAT(refusal("\n \n"), HasSubstr("no entries"));
  EXPECT_THAT(refusal(R"([{"text": "a"},)"), HasSubstr("never closes"));
}

TEST_F(Mooncake, SaysWhatItDidNotTakeAsWritten) {
  load(R"({"input_length": 5, "output_length": 0, "output_len": 9})");
  EXPECT_EQ(first(0).turn.output_tokens, 1);
  EXPECT_THAT(workload->warnings(), ElementsAre(StartsWith("empty_outputs: 1"), HasSubstr("output_len")));
  spec.output = Lengths::fixed(3);
  load(rows);
  EXPECT_THAT(workload->warnings(), ElementsAre(StartsWith("unused_output_length")));
}

TEST_F(Mooncake, FilesOfOneNameButOtherRowsHaveOtherShapes) {
  load(rows);
  const auto before = workload->shape();
  load(rows.substr(rows.find('\n')));
  EXPECT_EQ(workload->shape().source, before.source);
  EXPECT_NE(workload->shape().settings, before.settings);
}

class OwnPrompts : public WorkloadTest {};

TEST_F(OwnPrompts, AreSentAsWritten) {
  spec.output = Lengths::fixed(9);
  load(R"({"text": "a \"quoted\"\nline \u00e9 \ud83d\ude00", "output_length": 3}
{"prompt": "cut \ud83d, not \\ud83d"}
{"texts": [{"contents": ["one", "two"]}]}
{"messages":[{"role":"system","content":"Be brief."},{"role":"user","content":[{"type":"text","text":"Hi"}]}]})");
  EXPECT_FALSE(workload->uses_filler());
  EXPECT_EQ(workload->shape().kind, "prompts");
  EXPECT_EQ(first(0).text, "a \"quoted\"\nline é 😀");
  EXPECT_EQ(first(0).turn.output_tokens, 3);
  EXPECT_FALSE(first(0).turn.input_tokens);
  EXPECT_EQ(first(1).text, "cut \uFFFD, not \\ud83d");
  EXPECT_EQ(first(1).turn.output_tokens, 9);
  EXPECT_EQ(first(2).text, "one two");
  EXPECT_EQ(
      first(3).turn.prompt_json,
      R"([{"role":"system","content":"Be brief."},{"role":"user","content":[{"type":"text","text":"Hi"}]}])");
}

TEST_F(OwnPrompts, ReadAlikeHoweverTheFileIsLaidOut) {
  for (const char* content :
       {"\xEF\xBB\xBF{\"text\": \"a\"}\r\n\r\n\xEF\xBB\xBF{\"text\": \"b\"}\r\n",
        "[\n {\n  \"text\": \"a\"\n },\n {\n  \"text\": \"b\"\n }\n]\n", R"({"text":"a"}{"text":"b"})"}) {
    load(content);
    EXPECT_EQ(workload->size(), 2);
    EXPECT_EQ(first(1).text, "b");
  }
}

TEST_F(OwnPrompts, RepeatsAndRehearsalsGetAMarkerUnlessRefused) {
  const auto marked = MatchesRegex("\\[rid:[0-9a-f]{12}\\]\n\nHello");
  for (const Endpoint endpoint : {Endpoint::chat, Endpoint::completions}) {
    spec.endpoint = endpoint;
    load(R"({"text": "Hello"})");
    EXPECT_EQ(first(0).text, "Hello");
    EXPECT_THAT(first(1).text, marked);
    EXPECT_NE(first(1).text, first(2).text);
  }
  casting.rehearsal = true;
  EXPECT_THAT(first(0).text, marked);
  spec.cache_bust = CacheBust::never;
  load();
  EXPECT_EQ(first(1).text, "Hello");
}

TEST_F(OwnPrompts, ASharedOpeningIsPlannedFor) {
  load(R"({"text": "Translate: cat"}
{"text": "Other"}
{"text": "Translate: dog"})");
  EXPECT_EQ(first(1).turn.planned_cached_tokens, 0);
  EXPECT_EQ(first(2).turn.planned_cached_tokens, 11);
}

TEST_F(OwnPrompts, TurnsCarryHistoryButRowsOfASessionStandAlone) {
  load(R"({"session_id": "a", "turns": [{"text": "one"}, {"text": "two", "delay": 20}]}
{"session_id": "b", "text": "three"}
{"session_id": "b", "text": "four"})");
  EXPECT_THAT(play(0)[1].contents, ElementsAre("one", "fine thanks", "two"));
  EXPECT_EQ(play(0)[1].delay_s(), 0.02);
  EXPECT_THAT(play(1)[1].contents, ElementsAre("four"));
}

TEST_F(OwnPrompts, MessagesNeedTheChatEndpoint) {
  spec.endpoint = Endpoint::completions;
  EXPECT_THAT(refusal(R"({"messages": [{"role": "user", "content": "a"}]})"),
              HasSubstr("use the chat endpoint"));
}

constexpr std::string_view sharegpt_chats = R"([
  {"id": "a", "conversations": [
    {"from": "system", "value": "Be kind."},
    {"from": "human", "value": "Why?"}, {"from": "gpt", "value": "Twelve bytes"},
    {"from": "human", "value": "How?"}, {"from": "gpt", "value": "So."},
    {"from": "human", "value": "Unanswered"}]},
  {"id": "b", "conversations": []},
  {"id": "c", "conversations": [
    {"from": "gpt", "value": "End of an earlier part"},
    {"from": "human", "value": "Go on"}, {"from": "gpt", "value": "Yes"}]}
])";

TEST_F(OwnPrompts, ShareGptQuestionsBecomeTurns) {
  load(sharegpt_chats);
  EXPECT_EQ(workload->size(), 2);
  EXPECT_THAT(workload->warnings(), ElementsAre(StartsWith("unanswered_conversations: 1 of 3"),
                                                StartsWith("unpaired_messages: 2 ")));
  const Requests turns = play(0);
  ASSERT_EQ(turns.size(), 2);
  EXPECT_EQ(turns[0].turn.output_tokens, 3);
  EXPECT_THAT(turns[1].roles, ElementsAre("system", "user", "assistant", "user"));
  EXPECT_THAT(turns[1].contents, ElementsAre("Be kind.", "Why?", "fine thanks", "How?"));
  EXPECT_EQ(first(1).text, "Go on");

  spec.max_turns = 1;
  spec.output = Lengths::fixed(50);
  load();
  EXPECT_EQ(play(0).size(), 1);
  EXPECT_EQ(first(0).turn.output_tokens, 50);
}

TEST_F(OwnPrompts, AFaultInsideAnEntryNamesItsOwnLine) {
  std::string chats(sharegpt_chats);
  chats.replace(chats.find(R"("Go on")"), 7, "5");
  EXPECT_THAT(refusal(chats), HasSubstr("input.jsonl:10: error: 'value' holds 5"));
}

}  // namespace
}  // namespace wattmark::workload::playback
