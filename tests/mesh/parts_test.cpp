#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/json.hpp"
#include "mesh/admission.hpp"
#include "mesh/order.hpp"
#include "mesh/policy.hpp"
#include "mesh/stream_meter.hpp"

namespace wattmark::mesh {
namespace {

using namespace std::chrono_literals;

std::string random_text(Random& random, std::string_view letters, std::uint32_t longest) {
  std::string text(random.below(longest + 1), ' ');
  for (char& letter : text) letter = letters[random.below(static_cast<std::uint32_t>(letters.size()))];
  return text;
}

std::string digest_of(std::string_view text) {
  std::string digest;
  make_digest(text, digest);
  return digest;
}

json::value random_json(Random& random, int depth) {
  constexpr std::string_view awkward = "a\"\\{}[],: \n";
  switch (random.below(depth == 0 ? 3 : 5)) {
    case 0:
      return json::value(random_text(random, awkward, 6));
    case 1:
      return json::value(random.next());
    case 2:
      return nullptr;
    case 3:
      return json::array{random_json(random, depth - 1), random_json(random, depth - 1)};
    default:
      return json::object{{random_text(random, awkward, 3), random_json(random, depth - 1)}};
  }
}

TEST(Order, AnEditChangesOnlyItsFieldsAndACutBodyIsRefused) {
  Random random(1);
  for (int round = 0; round < 500; ++round) {
    json::object body;
    for (const char* key : {"a", "gone", "set", "\"set\\", "z"}) {
      if (random.below(2) == 0) body[key] = random_json(random, 3);
    }
    const std::string text = round % 2 == 0 ? compact_json(body) : "\xEF\xBB\xBF " + pretty_json(body);
    Order order;
    EXPECT_NE(order.read(text.substr(0, random.below(static_cast<std::uint32_t>(text.rfind('}')))), {}), "");
    ASSERT_EQ(order.read(text, {}), "") << text;
    Edit edit{.dropped = {"gone"}};
    edit.set("set", "1");
    std::string wire;
    order.append_payload(wire, edit);

    const std::string payload = wire.substr(wire.find('{'));
    EXPECT_EQ(wire, fmt::format("Content-Length: {}\r\n\r\n{}", payload.size(), payload));
    body.erase("gone");
    body["set"] = 1;
    EXPECT_TRUE(try_parse_json(payload) == json::value(body)) << payload;
  }
}

TEST(Order, APromptIsTheSameTextHoweverItIsEscaped) {
  const auto text_of = [](std::string_view prompt, std::size_t enough = 100) {
    Order order;
    EXPECT_EQ(order.read(fmt::format(R"({{"prompt":"{}"}})", prompt), Endpoint::completions), "");
    std::string text;
    order.append_text(text, enough);
    return text;
  };
  EXPECT_EQ(text_of(R"(\u003c\/\u00E9\u4e16\ud83d\ude00\n)"), "</é世😀\\n");
  EXPECT_EQ(text_of("</é世😀\\n"), "</é世😀\\n");
  EXPECT_EQ(text_of(R"(\\u4e16 \uZZZZ \u4e)"), R"(\\u4e16 \uZZZZ \u4e)");
  EXPECT_EQ(text_of(R"(\ud83d\u0041)"),
            "\xED\xA0\xBD"
            "A");
  EXPECT_EQ(text_of(R"(\u4e16abc)", 4), "世a");
}

TEST(Order, AKeyIsReplacedHoweverOftenAndHoweverItIsSpelt) {
  Order order;
  ASSERT_EQ(order.read(R"({"stream":false,"model":"a\/b","str\u0065am":true})", {}), "");
  EXPECT_TRUE(order.streams());
  EXPECT_EQ(order.model(), "a/b");
  Edit edit;
  edit.set("stream", "false");
  std::string wire;
  order.append_payload(wire, edit);
  EXPECT_THAT(wire, ::testing::EndsWith(R"({"model":"a\/b","stream":false})"));
}

TEST(PrefixTree, MatchesAsASearchOfEveryTextWould) {
  Random random(2);
  PrefixTree tree;
  std::vector<std::string> texts;
  std::size_t characters = 0;
  for (int round = 0; round < 400; ++round) {
    const std::string text = random_text(random, "ab", 14);
    std::size_t longest = 0;
    for (const auto& old : texts) {
      longest = std::max<std::size_t>(longest, std::ranges::mismatch(text, old).in1 - text.begin());
    }
    ASSERT_EQ(tree.match(text), longest);
    tree.insert(texts.emplace_back(text), 1'000'000);
    characters += text.size() - longest;
    ASSERT_EQ(tree.characters(), characters);
  }
}

TEST(PrefixTree, MatchesLongTextsToTheBlock) {
  const std::string shared(5000, 's');
  PrefixTree tree;
  tree.insert(digest_of(shared + std::string(5000, 'a')), 1'000'000);
  EXPECT_EQ(tree.match(digest_of(shared + std::string(5000, 'b'))), 5000 / 64 * 64);
  EXPECT_EQ(tree.characters(), 10000 / 64 * 64);
}

TEST(PrefixTree, EvictsTheLeastRecentlyUsedLeafAndNeverOutgrowsItsSize) {
  PrefixTree tree;
  for (const char* text : {"base-old", "base-new", "base-old", "base-3rd"}) tree.insert(text, 11);
  EXPECT_EQ(tree.match("base-old"), 8);
  EXPECT_EQ(tree.match("base-new"), 5);
  Random random(3);
  for (int round = 0; round < 2000; ++round) {
    const std::string text = random_text(random, "ab", 30);
    tree.insert(text, 100);
    ASSERT_EQ(tree.match(text), text.size());
    ASSERT_LE(tree.characters(), 100);
  }
}

TEST(Breaker, StaysOpenForItsTimeout) {
  Breaker breaker({.failure_threshold = 1, .timeout_s = 60});
  const Instant start;
  EXPECT_TRUE(breaker.record_failure(start));
  breaker.record_success();  // Of a request that was already on its way.
  EXPECT_EQ(breaker.state(start + 59s), Breaker::State::open);
  EXPECT_EQ(breaker.state(start + 60s), Breaker::State::half_open);
  EXPECT_TRUE(breaker.record_failure(start + 61s));
  EXPECT_EQ(breaker.state(start + 120s), Breaker::State::open);
}

TEST(Admission, RefillsItsSizeEachSecondAndNoFurther) {
  const Instant start, later = start + 1h;
  Admission admission({.max_concurrent = 2, .queue_size = 2}, start);
  for (Admission::Ticket ticket = 1; ticket <= 4; ++ticket) EXPECT_EQ(admission.enter(later), ticket);
  EXPECT_EQ(admission.enter(later), std::nullopt);
  admission.leave(3, later);  // It had no token to give back.
  EXPECT_EQ(admission.admitted_through(later + 499ms), 2);
  EXPECT_EQ(admission.admitted_through(later + 501ms), 4);
}

TEST(Policy, ASessionIsPinnedAnewAfterTwoIdleHours) {
  const net::Url url{.host = "127.0.0.1"};
  const auto make = [&] {
    return std::make_shared<Worker>(WorkerSpec{.url = url}, Facts(), std::nullopt,
                                    std::make_shared<net::Route>(url),
                                    std::make_shared<WorkerState>(BreakerRules()));
  };
  const auto a = make(), b = make();
  const std::array<const Worker*, 2> both{a.get(), b.get()};
  Policy policy(PolicyKind::dp_sticky, {}, 0);
  const Instant start;
  const Lease busy = policy.choose(both, {.session = 1, .now = start});
  EXPECT_EQ(&busy.worker(), a.get());
  EXPECT_EQ(&policy.choose(both, {.session = 1, .now = start + 119min}).worker(), a.get());
  EXPECT_EQ(&policy.choose(both, {.session = 1, .now = start + 238min}).worker(), a.get());
  EXPECT_EQ(&policy.choose(both, {.session = 1, .now = start + 359min}).worker(), b.get());
  EXPECT_EQ(a->state->sessions, 0);
}

TEST(StreamMeter, ARefusalOrAFunctionCallIsOutput) {
  for (const char* delta : {R"("refusal":"No")", R"("function_call": {"name":"f"})"}) {
    StreamMeter meter;
    meter.feed(R"(data: {"choices":[{"delta":{"content":"","refusal":null,"function_call":null}}]})"
               "\n\n",
               Instant(1ms));
    meter.feed(std::string(R"(data: {"choices":[{"delta":{)") + delta + "}}]}\n\n", Instant(2ms));
    EXPECT_EQ(meter.first_token_at(), Instant(2ms)) << delta;
  }
}

TEST(StreamMeter, TimesTokensHoweverTheStreamIsCut) {
  const std::array<std::string_view, 5> events{
      R"({"choices":[{"delta":{"role":"assistant","content":null,"reasoning_content":""}}]})",
      R"({"choices":[{"delta":{"content": "", "reasoning_content": "\"completion_tokens\":3"}}]})",
      R"({"choices":[{"delta":{"tool_calls":[{"index":0}]}}]})", R"({"choices":[{"text":"a"}]})",
      R"({"choices":[],"usage":{"completion_tokens": 11}})"};
  for (const std::size_t step : {1, 7, 1000}) {
    StreamMeter meter;
    Instant now;
    for (const std::string_view event : events) {
      EXPECT_FALSE(meter.has_usage());
      const std::string wire = fmt::format("data: {}\r\n\r\n", event);
      for (std::size_t at = 0; at < wire.size(); at += step) {
        meter.feed(wire.substr(at, step), now);
        EXPECT_EQ(meter.is_between_events(), at + step >= wire.size());
      }
      now += 100ms;
    }
    EXPECT_EQ(meter.first_token_at(), Instant(100ms));
    EXPECT_EQ(meter.time_per_token(), 20ms);
  }
}

}  // namespace
}  // namespace wattmark::mesh
