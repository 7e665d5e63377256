#include "load/reply_reader.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/random.hpp"

namespace wattmark::load {
namespace {

using namespace std::chrono_literals;
using records::Outcome;
using ::testing::HasSubstr;

const std::string stream_head = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
const std::string stream_end = "0\r\n\r\n", done_event = "data: [DONE]\n\n";

std::string framed(std::string_view body) {
  return fmt::format("{:x}\r\n{}\r\n", body.size(), body);
}

std::string event_of(std::string_view json) {
  return fmt::format("data: {}\n\n", json);
}

std::string delta_event(std::string_view fields, std::string_view finish = "null") {
  return event_of(fmt::format(R"({{"choices":[{{"delta":{{{}}},"finish_reason":{}}}]}})", fields, finish));
}

std::string text_event(std::string_view text) {
  return delta_event(fmt::format(R"("content":"{}")", text));
}

std::string usage_event(int input, int output) {
  return event_of(fmt::format(R"({{"choices":[],"usage":{{"prompt_tokens":{},"completion_tokens":{}}}}})",
                              input, output));
}

std::string whole_reply(int status, std::string_view body, std::string_view headers = "") {
  return fmt::format("HTTP/1.1 {} X\r\n{}Content-Length: {}\r\n\r\n{}", status, headers, body.size(), body);
}

// A request sent at time 0, and what comes back for it.
struct Reading {
  explicit Reading(records::Request asked = {}) { reader.begin(std::move(asked), true); }

  void wire(std::string_view bytes, Duration at = 1ms) { reader.feed(bytes, {at, at, at}); }
  void body(std::string_view events, Duration at = 1ms) {
    wire((reader.got_bytes() ? "" : stream_head) + framed(events), at);
  }
  const records::Request& whole_stream(std::string_view events) {
    body(events);
    wire(stream_end);
    return record();
  }
  const records::Request& record() {
    EXPECT_TRUE(reader.settled());
    return reader.record();
  }

  Observations seen;
  ReplyReader reader{seen};
};

TEST(StreamParsing, AStreamCutAtAnyBytesGivesTheSameTextAndCounts) {
  const std::string events = ": hello\r\n\r\n" + delta_event(R"("role":"assistant","content":"")") +
                             text_event("naïve ") + text_event(" 日本語  🙂") +
                             "data:{\"choices\":[{\"text\":\" \\n\\u00e9\"}]}\r\n\r\n" +
                             "data: {\"choices\":\ndata: [{\"text\":\"data: [DONE]\"}]}\n\n" +
                             delta_event("", R"("length")") + usage_event(7, 9) + done_event;
  Random random(1);
  const auto pieces_of = [&](std::string_view bytes, std::uint32_t longest) {
    std::vector<std::string_view> pieces;
    for (; !bytes.empty(); bytes.remove_prefix(pieces.back().size()))
      pieces.push_back(bytes.substr(0, 1 + random.below(longest)));
    return pieces;
  };
  for (std::uint32_t round = 0; round < 1000; ++round) {
    // Both the HTTP chunks and the reads fall anywhere. The first round is byte by byte.
    std::string bytes = "HTTP/1.1 100 Continue\r\n\r\n" + stream_head;
    for (const auto piece : pieces_of(events, 1 + round % 97)) bytes += framed(piece);
    bytes += stream_end;
    Reading reading;
    for (const auto piece : pieces_of(bytes, 1 + round % 301)) reading.wire(piece);

    const records::Request& record = reading.record();
    ASSERT_EQ(record.outcome, Outcome::completed) << round << ": " << record.error;
    ASSERT_EQ(reading.reader.answer(), "naïve  日本語  🙂 \nédata: [DONE]") << round;
    ASSERT_EQ(
        std::tuple(record.chunks.size(), record.input_tokens, record.output_tokens, record.finish_reason),
        std::tuple(4U, 7U, 9U, "length"))
        << round;
    ASSERT_TRUE(reading.reader.connection_reusable()) << round;
  }
}

TEST(StreamParsing, ACommentIsNoTokenNoTimingAndNoError) {
  Reading reading;
  reading.body(": keep-alive\n\n", 5ms);
  reading.body(": error: not one\n" + text_event("a"), 100ms);
  reading.body(":\n\n", 150ms);
  reading.body("data: {\"choices\":[{\"text\":\"b\"}]}\n: after\n\n" + done_event, 200ms);
  EXPECT_EQ(reading.record().outcome, Outcome::completed);
  EXPECT_EQ(reading.record().chunks, (std::vector<Duration>{100ms, 200ms}));
  EXPECT_EQ(reading.record().output_tokens, 2U);
}

TEST(StreamParsing, UsageThatComesLastWithNoChoicesIsReadAndNotTimed) {
  Reading reading;
  reading.body(text_event("a") + delta_event("", R"("stop")"), 10ms);
  reading.body(usage_event(11, 3) + done_event, 900ms);
  EXPECT_EQ(reading.record().input_tokens, 11U);
  EXPECT_EQ(reading.record().output_tokens, 3U);
  EXPECT_EQ(records::e2e_ms(reading.record()), 10);
}

TEST(StreamParsing, AnErrorAfterTokensFailsTheRequestAndKeepsItsMessage) {
  for (const char* error :
       {"data: {\"error\":{\"message\":\"out of memory\",\"code\":500}}\n\n",
        "data: {\"error\":\"out of memory\"}\n\n",
        "data: {\"object\":\"error\",\"message\":\"out of memory\"}\n\n",
        "error: {\"code\":500,\"message\":\"out of memory\"}\n\n", "event: error\ndata: out of memory\n\n"}) {
    Reading reading;
    for (int token = 0; token < 5; ++token) reading.body(text_event("a"));
    const records::Request& record = reading.whole_stream(error + done_event);
    EXPECT_EQ(record.outcome, Outcome::failed) << error;
    EXPECT_EQ(record.cause + ": " + record.error, "stream_error: out of memory") << error;
    EXPECT_FALSE(records::ttft_ms(record));
  }
}

TEST(StreamParsing, AStreamThatClosesWithNoFinishReasonAndNoDoneIsCutOff) {
  EXPECT_EQ(Reading().whole_stream(text_event("a")).cause, "cut_off");
  for (const bool orderly : {true, false}) {
    Reading reading;
    reading.body(text_event("a"));
    reading.reader.end_of_input(orderly, "the server closed the connection", 2ms);
    EXPECT_EQ(reading.record().cause, "cut_off");
  }
  EXPECT_EQ(Reading().whole_stream(text_event("a") + done_event).outcome, Outcome::completed);
  EXPECT_EQ(Reading().whole_stream(delta_event(R"("content":"a")", R"("stop")")).outcome, Outcome::completed);
}

TEST(TokenCounting, UsageWinsOverTheLookOfTheTextAndWithoutItTheCountIsAnEstimate) {
  std::string events;
  for (int word = 0; word < 130; ++word) events += text_event(" word");
  Reading counted, uncounted({.asked_input_tokens = 50});
  EXPECT_EQ(counted.whole_stream(events + usage_event(5, 1000) + done_event).output_tokens, 1000U);
  EXPECT_EQ(counted.record().token_source, records::TokenSource::server);
  EXPECT_EQ(uncounted.whole_stream(events + done_event).output_tokens, 130U);
  EXPECT_EQ(uncounted.record().token_source, records::TokenSource::estimate);
  EXPECT_EQ(Reading().whole_stream(events + usage_event(0, 0) + done_event).token_source,
            records::TokenSource::estimate);
}

TEST(TokenCounting, ChunksOfFourTokensGiveATpotOfAQuarterOfTheirGap) {
  Reading reading;
  reading.body(text_event("a"), 100ms);
  for (int chunk = 1; chunk <= 25; ++chunk) reading.body(text_event("abcd"), 100ms + chunk * 40ms);
  reading.body(usage_event(5, 101) + done_event, 1200ms);
  EXPECT_EQ(reading.record().output_tokens, 101U);
  EXPECT_EQ(records::tpot_ms(reading.record()), 10);
  EXPECT_EQ(records::second_token_ms(reading.record()), 40);
}

TEST(Timing, ARoleOnlyChunkIsNotTheFirstToken) {
  for (const char* role : {R"("role":"assistant","content":null)", R"("role":"assistant","content":"")"}) {
    Reading reading;
    reading.body(delta_event(role), 5ms);
    reading.body(text_event("a") + done_event, 200ms);
    EXPECT_EQ(records::ttft_ms(reading.record()), 200) << role;
  }
}

TEST(Timing, ReasoningIsTheFirstTokenAndContentTheFirstAnswer) {
  for (const char* thought : {R"("reasoning":"hm")", R"("reasoning_content":"hm","content":null)"}) {
    Reading answered, only_thought;
    answered.body(delta_event(thought), 100ms);
    answered.body(text_event("a") + done_event, 5s);
    EXPECT_EQ(records::ttft_ms(answered.record()), 100);
    EXPECT_EQ(records::first_answer_ms(answered.record()), 5000);
    only_thought.body(delta_event(thought) + done_event, 100ms);
    EXPECT_EQ(records::ttft_ms(only_thought.record()), 100);
    EXPECT_FALSE(records::first_answer_ms(only_thought.record()));
  }
}

TEST(Timing, ChunksReadTogetherAreCountedAndCarryTheirDoubt) {
  Reading reading;
  reading.body(text_event("a"), 10ms);
  reading.reader.feed(framed(text_event("b") + text_event("c") + done_event), {300ms, 20ms, 320ms});
  EXPECT_EQ(reading.record().merged_chunks, 1U);
  EXPECT_EQ(reading.record().stamp_error, 280ms);
  EXPECT_EQ(reading.record().read_lag, 300ms);
}

TEST(EngineQuirks, EachEnginesStreamGivesItsTextChunksAndUsage) {
  const std::string usage =
      R"("usage":{"prompt_tokens":8,"completion_tokens":2,"prompt_tokens_details":{"cached_tokens":4}})";
  const std::string last_usage = event_of(R"({"choices":[],)" + usage + "}");
  const std::vector<std::pair<const char*, std::string>> streams{
      {"vLLM has text in its finish chunk", delta_event(R"("role":"assistant","content":"")") +
                                                text_event("a") +
                                                delta_event(R"("content":"b")", R"("length")") + last_usage},
      {"SGLang has nulls",
       event_of(
           R"({"choices":[{"delta":{"role":null,"content":"a","reasoning_content":null,"tool_calls":null},)"
           R"("finish_reason":null}],"usage":null,"error":null})") +
           text_event("b") + last_usage + event_of(R"({"choices":[],"usage":null})")},
      {"ATOM says stop at the cap",
       text_event("a") + text_event("b") + delta_event("", R"("stop")") + last_usage},
      {"llama.cpp has usage beside a choice",
       event_of(R"({"choices":[{"text":"a"}]})") + event_of(R"({"choices":[{"text":"b"}]})") +
           event_of(R"({"choices":[{"text":"","finish_reason":"length"}],"timings":{"prompt_n":1},)" + usage +
                    "}")},
      {"running usage",
       event_of(R"({"choices":[{"text":"a"}],"usage":{"prompt_tokens":8,"completion_tokens":1}})") +
           text_event("b") + last_usage}};
  for (const auto& [quirk, events] : streams) {
    Reading reading;
    const records::Request& record = reading.whole_stream(events + done_event);
    EXPECT_EQ(reading.reader.answer(), "ab") << quirk;
    EXPECT_EQ(
        std::tuple(record.chunks.size(), record.input_tokens, record.output_tokens, record.cached_tokens),
        std::tuple(2U, 8U, 2U, 4U))
        << quirk;
  }
}

TEST(EngineQuirks, ToolCallsAreOutput) {
  Reading reading;
  reading.body(delta_event(R"("tool_calls":[{"index":0,"id":"c","function":{"name":"f","arguments":""}}])"),
               30ms);
  reading.body(delta_event(R"("tool_calls":[{"index":0,"function":{"arguments":"{}"}}])"), 40ms);
  reading.body(delta_event(R"("tool_calls":[])", R"("tool_calls")") + done_event, 50ms);
  EXPECT_EQ(reading.record().chunks, (std::vector<Duration>{30ms, 40ms}));
  EXPECT_EQ(reading.record().first_answer, 30ms);
}

TEST(EngineQuirks, LlamaServersConnectionIsNotReusedAfterAStream) {
  Reading reading;
  reading.wire(
      "HTTP/1.1 200 OK\r\nServer: llama.cpp\r\nKeep-Alive: timeout=5\r\nTransfer-Encoding: chunked\r\n\r\n");
  EXPECT_EQ(reading.whole_stream(text_event("a") + done_event).outcome, Outcome::completed);
  EXPECT_FALSE(reading.reader.connection_reusable());
}

TEST(ReplyFailures, EachHasItsCauseAndTheServersWords) {
  const auto stream = [](const std::string& events) { return stream_head + framed(events) + stream_end; };
  const std::vector<std::array<std::string, 3>> replies{
      {whole_reply(500, R"({"error":{"message":"boom"}})"), "http_500", "HTTP 500: boom"},
      {whole_reply(404, R"({"detail":"Not Found"})"), "http_404", "HTTP 404: Not Found"},
      {whole_reply(502, "<html>Bad Gateway</html>\n"), "http_502", "Bad Gateway"},
      {whole_reply(429, ""), "throttled", "HTTP 429"},
      {whole_reply(400, R"({"message":"This model's maximum context length is 8"})"), "context_overflow",
       "is 8"},
      {whole_reply(200, R"({"choices":[{"message":{"content":""}}]})"), "no_output", "no text"},
      {whole_reply(200, R"({"choices":)"), "malformed", "not a JSON object"},
      {whole_reply(200, ""), "no_output", "no text"},
      {"SSH-2.0-OpenSSH_9.2\r\n\r\n", "malformed", "not HTTP"},
      {stream(usage_event(5, 5) + done_event), "no_output", "no text"},
      {stream("data: [1]\n\n"), "malformed", "[1]"},
      {stream(text_event("a") + delta_event("", R"("abort")") + done_event), "stream_error", "abort"},
      {stream(text_event(std::string(net::max_event_bytes, 'a'))), "too_large", "1 MiB"}};
  for (const auto& [bytes, cause, words] : replies) {
    Reading reading;
    reading.wire(bytes);
    EXPECT_EQ(reading.record().cause, cause) << words;
    EXPECT_THAT(reading.record().error, HasSubstr(words));
  }
}

TEST(ReplyFailures, RetryAfterIsHonouredUpToAMinute) {
  for (const auto& [given, wait] :
       {std::pair{"2", 2s}, {"86400", 60s}, {"-1", 0s}, {"Fri, 1 Jan 2027", 0s}}) {
    Reading reading;
    reading.wire(whole_reply(429, "", fmt::format("retry-after: {}\r\n", given)));
    EXPECT_EQ(reading.reader.retry_after(), wait) << given;
  }
}

TEST(ReplyFailures, NothingOfAFailedReplyReachesTheNext) {
  Reading reading;
  reading.body(text_event("old") + usage_event(9, 9) + "event: error\ndata: {\"half");
  reading.reader.cancel(2ms);
  EXPECT_EQ(reading.record().outcome, Outcome::unfinished);
  reading.reader.begin({}, true);
  EXPECT_EQ(reading.whole_stream(text_event("new") + done_event).output_tokens, 1U);
  EXPECT_EQ(reading.reader.answer(), "new");
}

}  // namespace
}  // namespace wattmark::load
