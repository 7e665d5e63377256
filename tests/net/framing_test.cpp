// HTTP messages and server-sent events, from bytes cut anywhere.
#include <gtest/gtest.h>

#include "net/event_stream.hpp"
#include "net/http_parser.hpp"

namespace wattmark::net {
namespace {

using ParserState = HttpParser::State;

// Writes down all that it is told.
struct Transcript final : EventStream::Listener, MessageEvents {
  void on_event(std::string_view data, bool is_error) override {
    text.append(is_error ? "error<" : "<").append(data).append(">");
  }
  void on_request_line(std::string_view method, std::string_view target) override {
    text.append(method).append(" ").append(target).append("|");
  }
  void on_status(int status) override { text += std::to_string(status) + "|"; }
  void on_header(std::string_view name, std::string_view value) override {
    if (name.starts_with("X-")) text.append(name).append("=").append(value).append("|");
  }
  void on_body(std::string_view piece) override { text += piece; }

  std::string text;
};

template <class Check>
void for_every_two_cuts(std::string_view bytes, const Check& check) {
  for (std::size_t first = 0; first <= bytes.size(); ++first) {
    for (std::size_t second = first; second <= bytes.size() && !::testing::Test::HasFailure(); ++second)
      check({bytes.substr(0, first), bytes.substr(first, second - first), bytes.substr(second)});
  }
}

TEST(EventStream, GivesTheSameEventsWhereverItIsCut) {
  for_every_two_cuts(
      "\xEF\xBB\xBF"
      "data: a\n\n: note\n\ndata:  b \r\n\r\nid: 1\ndata:c\n:x\ndata: d\n\n\n"
      "event: error\ndata: e\n\nerror: f\n\nevent: ping\n\ndata: é",
      [](std::initializer_list<std::string_view> pieces) {
        Transcript heard;
        EventStream stream;
        for (const auto piece : pieces) EXPECT_TRUE(stream.feed(piece, heard));
        stream.finish(heard);
        EXPECT_EQ(heard.text, "<a>< b ><c\nd>error<e>error<f><é>") << pieces.begin()[1];
      });
}

TEST(EventStream, LinesEndInCrTooAndPingsAreNotTheApis) {
  for_every_two_cuts(
      "data: a\r\rdata: b\r\ndata: c\r\n\rdata: d\n\r\nevent: ping\ndata: 2026-01-01\n\n"
      "data: e\n\nevent: message\rdata: f\r\revent: chunk\ndata: {}\n\n",
      [](std::initializer_list<std::string_view> pieces) {
        Transcript heard;
        EventStream stream;
        for (const auto piece : pieces) EXPECT_TRUE(stream.feed(piece, heard));
        EXPECT_EQ(heard.text, "<a><b\nc><d><e><f><{}>") << pieces.begin()[1];
      });
}

TEST(EventStream, RefusesAnEndlessLineOrEventButNotEndlessComments) {
  const std::string filler(1000, 'x');
  for (const auto& [piece, bounded] :
       {std::pair{filler, true}, {"data: " + filler + "\n", true}, {": " + filler + "\n", false}}) {
    Transcript heard;
    EventStream stream;
    std::size_t taken = 0;
    while (taken < 2 * max_event_bytes && stream.feed(piece, heard)) taken += filler.size();
    EXPECT_EQ(taken <= max_event_bytes, bounded);
    EXPECT_GT(taken, max_event_bytes - 3000);
    EXPECT_EQ(heard.text, "");
  }
}

TEST(HttpParser, GivesTheSameReplyWhereverItIsCut) {
  for (const char* reply :
       {"HTTP/1.1 200 OK\r\nX-A: b\r\nContent-Length: 12\r\n\r\nhello\r\nworld",
        "HTTP/1.1 103 Hint\r\nX-No: 1\r\n\r\nHTTP/1.1 200 OK\r\nX-A: b\r\nTransfer-Encoding: chunked\r\n\r\n"
        "1\r\nh\r\n0A;x=y\r\nello\r\nworl\r\n1\r\nd\r\n0\r\nT: 1\r\n\r\n"}) {
    for_every_two_cuts(reply, [](std::initializer_list<std::string_view> pieces) {
      Transcript heard;
      const auto parser = HttpParser::for_responses(heard);
      for (const auto piece : pieces) parser->feed(piece);
      EXPECT_EQ(heard.text, "200|X-A=b|hello\r\nworld") << pieces.begin()[1];
      EXPECT_TRUE(parser->keep_alive()) << pieces.begin()[1];
    });
  }
}

TEST(HttpParser, AClosedConnectionEndsOnlyABodyWithoutALength) {
  for (const auto& [reply, ends] :
       {std::pair{"HTTP/1.1 200 OK\r\n\r\nabc", true},
        {"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nabc", false},
        {"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n", false},
        {"HTTP/1.1 200 OK\r\n", false}}) {
    Transcript heard;
    const auto parser = HttpParser::for_responses(heard);
    EXPECT_EQ(parser->feed(reply), ParserState::reading);
    EXPECT_EQ(parser->finish() == ParserState::done, ends) << reply;
    EXPECT_FALSE(parser->keep_alive());
  }
}

TEST(HttpParser, KeepsAPipelinedRequestForItsTurn) {
  Transcript heard;
  const auto parser = HttpParser::for_requests(heard);
  EXPECT_EQ(parser->feed("POST /a HTTP/1.1\r\nContent-Length: 1\r\n\r\nxGET /b HTTP/1.1\r\n\r\n"),
            ParserState::done);
  EXPECT_EQ(heard.text, "POST /a|x");
  parser->next();
  EXPECT_EQ(parser->feed(""), ParserState::done);
  EXPECT_EQ(heard.text, "POST /a|xGET /b|");
}

TEST(HttpParser, RefusesBadFramingAndAnythingEndlessButABody) {
  const std::string chunked = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
  const std::vector<std::pair<std::string, std::string>> starts_and_repeats{
      {"HTTP/1.1 200 OK\r\n", "A: bbbbbbbbbbbbbbbbbbbbbbbbbbb\r\n"},
      {"HTTP/1.1 200 ", "OKOKOKOKOKOKOKOKOKOKOKOKOKOKOKOK"},
      {chunked + "1;", "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"},
      {chunked + "0\r\n", "A: bbbbbbbbbbbbbbbbbbbbbbbbbbb\r\n"},
      {chunked + "zz\r\n", "a"},
      {chunked + "11111111111111111\r\n", "a"},
      {chunked + "1\r\nabc\r\n", "a"},
      {"HTTP/1.1 200 OK\r\nContent-Length: -1\r\n\r\n", "a"}};
  for (const auto& [start, repeated] : starts_and_repeats) {
    Transcript heard;
    const auto parser = HttpParser::for_responses(heard);
    ParserState state = parser->feed(start);
    for (std::size_t fed = 0; fed < 2 * max_head_bytes && state == ParserState::reading;
         fed += repeated.size())
      state = parser->feed(repeated);
    EXPECT_EQ(state, ParserState::malformed) << start;
  }
}

}  // namespace
}  // namespace wattmark::net
