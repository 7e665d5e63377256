#include <fmt/core.h>

#include <map>
#include <set>

#include "playback.hpp"

namespace wattmark::workload::playback {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;
using ::testing::StartsWith;

// A request of 10-token blocks and a tail of 3 tokens, that took a second.
std::string call(double t, std::string_view ids, std::string_view more = R"("api_time": 1)") {
  return fmt::format(R"({{"t": {}, "type": "n", "in": {}, "out": 10, "hash_ids": [{}], {}}})", t,
                     split(ids, ',').size() * 10 + 3, ids, more);
}

std::string sub_agent(double t, double duration_s, const Strings& calls) {
  return fmt::format(R"({{"t": {}, "type": "subagent", "duration_ms": {}, "requests": [{}]}})", t,
                     duration_s * 1000, joined(calls, ",\n"));
}

std::string trace(const Strings& calls, std::string_view scope = "local") {
  return fmt::format(R"({{"block_size": 10, "hash_id_scope": "{}", "tool_tokens": 12, "system_tokens": 3,)"
                     "\"requests\": [\n{}]}}\n",
                     scope, joined(calls, ",\n"));
}

std::string growing_trace(int turns) {
  Strings calls;
  std::string ids = "1,2,3";
  for (int turn = 0; turn < turns; ++turn, ids += fmt::format(",{}", 10 + turn))
    calls.push_back(call(turn * 5, ids));
  return trace(calls);
}

std::vector<std::size_t> word_counts(const Requests& requests) {
  std::vector<std::size_t> counts;
  for (const Request& request : requests) counts.push_back(request.words());
  return counts;
}

std::string marker_of(const Request& request) {
  return request.text.substr(request.text.find("[rid:"), 18);
}

class Agentic : public WorkloadTest {};

TEST_F(Agentic, EachTurnSendsTheWholeHistoryAtItsRecordedLength) {
  load(trace({call(0, "1,2,3"), call(5, "1,2,3,4,5,6")}));
  EXPECT_EQ(workload->shape().kind, "weka");
  const Requests turns = play(0);
  EXPECT_THAT(word_counts(turns), ElementsAre(33, 63));
  EXPECT_THAT(turns[1].roles, ElementsAre("system", "user", "assistant", "user"));
  EXPECT_EQ(count_words(turns[1].contents[0]), 20);
  EXPECT_THAT(turns[1].contents[1], MatchesRegex("\\[rid:[0-9a-f]{12}\\]\n\n[a-z ]+"));
  EXPECT_EQ(count_words(turns[1].contents[2]), 10);
  EXPECT_EQ(shared_words(turns[0].text, turns[1].text), 30);
  EXPECT_EQ(turns[1].turn.planned_cached_tokens, 30);
  EXPECT_EQ(turns[1].turn.output_tokens, 10);

  spec.endpoint = Endpoint::completions;
  load();
  EXPECT_EQ(play(0)[1].text, turns[1].text);
}

TEST_F(Agentic, HistoryShrinksAndReturnsWithTheIds) {
  load(trace({call(0, "1,2,3,4,5"), call(5, "1,2,3,6"), call(9, "1,2,3,4,5,7"), call(14, "1")}));
  const Requests turns = play(0);
  EXPECT_THAT(word_counts(turns), ElementsAre(53, 43, 63, 13));
  EXPECT_EQ(shared_words(turns[0].text, turns[1].text), 30);
  EXPECT_EQ(shared_words(turns[0].text, turns[2].text), 50);
  for (const Request& turn : turns) EXPECT_EQ(turn.roles.back(), "user");
}

TEST_F(Agentic, WaitsForThinkTimeOrElseTheRecordedGap) {
  spec.idle_gap_cap_s = 60;
  load(trace({call(0, "1,2,3"), call(10, "1,2,3", R"("api_time": 2, "think_time": 4)"), call(20, "1,2,3"),
              call(3000, "1,2,3"), call(3005, "1,2,3", R"("think_time": -1)")}));
  std::vector<double> delays;
  for (const Request& turn : play(0)) delays.push_back(turn.delay_s());
  EXPECT_THAT(delays, ElementsAre(0, 4, 8, 60, 0));
}

TEST_F(Agentic, BothClocksOfASubAgentGiveTheSameReplay) {
  const std::string by_end = sub_agent(20, 17, {call(0, "7,8"), call(16, "7,8,9")});
  const std::string by_start = sub_agent(3, 17, {call(3, "7,8"), call(19, "7,8,9")});
  for (const std::string& child : {by_end, by_start}) {
    load(trace({call(0, "1,2,3"), child, call(25, "1,2,3,4", R"("think_time": 24)")}));
    const Requests turns = play(0);
    ASSERT_EQ(turns[0].sub_agents.size(), 1);
    const Requests& inner = turns[0].sub_agents[0];
    EXPECT_THAT(word_counts(inner), ElementsAre(23, 33));
    EXPECT_EQ(inner[0].delay_s(), 2);
    EXPECT_EQ(inner[1].delay_s(), 15);
    EXPECT_EQ(inner[0].turns_beside, 0);
    EXPECT_EQ(marker_of(inner[0]), marker_of(turns[0]));
    // The other 19 s of its think time were spent waiting for the sub-agent.
    EXPECT_EQ(turns[1].delay_s(), 5);
  }
}

TEST_F(Agentic, SubAgentsShareIdsMayOutliveTheRootAndNeedATurnBeforeThem) {
  load(trace({sub_agent(0, 1, {call(0, "7")}), call(2, "1,2,3"), sub_agent(4, 9, {call(4, "1,2,3,8")}),
              call(6, "1,2,3,4"), call(15, "1,2,3,4,5"), sub_agent(17, 1, {call(17, "9")})}));
  EXPECT_THAT(workload->warnings(), ElementsAre(StartsWith("dropped_sub_agents: 1")));
  const Requests turns = play(0);
  const Request& child = turns[0].sub_agents.at(0)[0];
  EXPECT_EQ(shared_words(child.text, turns[0].text), 30);
  EXPECT_EQ(child.turns_beside, 1);
  EXPECT_EQ(turns[2].sub_agents.size(), 1);
}

TEST_F(Agentic, OverlappingRequestsSplitIntoChainsByTheirPrefixes) {
  load(trace({call(0, "90"), call(1.5, "1,2,3"), call(3, "1,2,20", R"("api_time": 3)"), call(3.5, "1,2,3,4"),
              call(6.5, "1,2,20,21,22"), call(7, "1,2,3,4,5"), call(9, "1,2,30")}));
  const Requests turns = play(0);
  EXPECT_THAT(word_counts(turns), ElementsAre(13, 33, 43, 53, 33));
  ASSERT_EQ(turns[1].sub_agents.size(), 1);
  const Requests& worker = turns[1].sub_agents[0];
  EXPECT_THAT(word_counts(worker), ElementsAre(33, 53));
  EXPECT_EQ(worker[0].delay_s(), 0.5);
  EXPECT_EQ(worker[0].turns_beside, 2);
}

TEST_F(Agentic, AClockOfWholeSecondsMakesNoFalseOverlap) {
  load(trace({call(0, "1,2,3"), call(2, "1,2,3,4", R"("api_time": 2.6)"), call(4, "1,2,3,4,5")}));
  EXPECT_EQ(play(0).size(), 3);
}

TEST_F(Agentic, EachPlayHasItsOwnCacheIdentity) {
  load(growing_trace(2));
  EXPECT_EQ(first(0).text, first(0).text);
  EXPECT_EQ(shared_words(first(0).text, first(1).text), 0);
  EXPECT_NE(marker_of(first(0)), marker_of(first(1)));
}

TEST_F(Agentic, OnlyGlobalIdsAreSharedBetweenTraces) {
  for (const std::string_view scope : {"local", "global"}) {
    load(trace({call(0, "1,2,3")}, scope) + trace({call(0, "1,2,4")}, scope));
    EXPECT_EQ(shared_words(first(0).text, first(1).text), scope == "global" ? 20 : 0);
    EXPECT_EQ(shared_words(first(0).text, first(2).text), 0);
  }
}

TEST_F(Agentic, ALaneJoinsItsFirstTracePartWayAfterALeadIn) {
  spec.start_min_ratio = 0.25;
  spec.start_max_ratio = 0.75;
  spec.warm_up_turns_per_lane = 2;
  casting.lanes = 60;
  load(growing_trace(8));
  std::set<std::uint32_t> starts;
  for (std::uint32_t lane = 0; lane < casting.lanes; ++lane) {
    const Request joined = first(lane);
    const Requests lead_in = play_out(*workload->lead_in(lane, casting));
    starts.insert(joined.turn.number);
    ASSERT_EQ(lead_in.size(), 2);
    EXPECT_EQ(lead_in[1].turn.number + 1, joined.turn.number);
    EXPECT_EQ(lead_in[1].delay_s(), 0);
    EXPECT_GE(shared_words(lead_in[1].text, joined.text), joined.turn.planned_cached_tokens);
  }
  EXPECT_THAT(starts, ElementsAre(2, 3, 4, 5));
  EXPECT_EQ(play(casting.lanes).size(), 8);
}

TEST_F(Agentic, ALaneAtTheStartHasNoLeadIn) {
  load(growing_trace(3));
  EXPECT_EQ(workload->lead_in(0, casting), nullptr);
}

TEST_F(Agentic, ShortTracesGetNoMorePlaysThanLongOnes) {
  scratch.write("traces/a.json", growing_trace(1));
  scratch.write("traces/b.JSONL", growing_trace(9) + growing_trace(4));
  scratch.write("traces/._a.json", "left by a Mac");
  spec.file = scratch.path("traces/");
  casting.lanes = 2;
  load();
  EXPECT_EQ(workload->shape().source, "traces");
  std::map<std::size_t, int> plays;
  for (std::uint64_t number = 0; number < 12; ++number) ++plays[play(number).size()];
  EXPECT_EQ(plays, (std::map<std::size_t, int>{{1, 4}, {4, 4}, {9, 4}}));
}

TEST_F(Agentic, ATraceThatOutgrowsTheContextIsDroppedWhole) {
  spec.max_context_tokens = 60;
  load(trace({call(0, "1,2,3"), sub_agent(2, 1, {call(2, "4,5,6,7,8")})}) + growing_trace(2));
  EXPECT_EQ(workload->size(), 1);
  EXPECT_EQ(play(0).size(), 2);
  EXPECT_THAT(workload->warnings(), ElementsAre(StartsWith("dropped_conversations: 1 of 2")));
}

TEST_F(Agentic, BlocksWithoutIdsAreUnshared) {
  load(trace({R"({"t": 0, "in": 50, "out": 1, "hash_ids": [1, 2, 3]})",
              R"({"t": 0, "in": 50, "out": 1, "hash_ids": [1, 2, 3]})"}));
  const Requests turns = play(0);
  EXPECT_THAT(word_counts(turns), Each(50));
  EXPECT_EQ(shared_words(turns[0].text, turns[1].text), 30);
  EXPECT_THAT(workload->warnings(), ElementsAre(StartsWith("missing_hash_ids: 2")));
}

TEST_F(Agentic, ABadRequestNamesItsLine) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {R"({"t": 1, "in": 5, "out": 1, "hash_ids": [1, 2]})", "but 'hash_ids' has 2"},
      {R"({"t": 1, "out": 1})", "'in' is missing"},
      {R"({"in": 1, "out": 1})", "'t' is missing"},
      {R"({"t": 1, "type": "x"})", "the type 'x'"},
      {R"({"t": 1, "in": 5 "out": 1})", "not valid JSON"},
  };
  for (const auto& [request, cause] : faults) {
    const std::string braces = call(0, "1", R"("model": "a \" {")");
    EXPECT_THAT(refusal(trace({braces, sub_agent(1, 1, {call(1, "2"), request})})),
                AllOf(HasSubstr("input.jsonl:4: "), HasSubstr(cause)));
  }
  EXPECT_THAT(refusal(trace({})), HasSubstr("no request of its own"));
  spec.max_turns = 1;
  EXPECT_THAT(refusal(growing_trace(2)), HasSubstr("cannot be cut"));
}

}  // namespace
}  // namespace wattmark::workload::playback
