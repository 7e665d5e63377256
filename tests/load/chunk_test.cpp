#include "load/chunk.hpp"

#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

namespace wattmark::load {
namespace {

std::string all_that_is_said(const std::optional<Chunk>& chunk) {
  if (!chunk) return "malformed";
  return std::string(chunk->text) + "|" + std::string(chunk->reasoning) + "|" +
         std::string(chunk->finish_reason) + (chunk->usage ? "|usage" : "") + (chunk->error ? "|error" : "");
}

TEST(StreamedChunks, ARepeatedFrameIsReadInPlace) {
  StreamedChunks chunks;
  chunks.parse(R"({"choices":[{"delta":{"content":"one"}}]})");
  const std::string next = R"({"choices":[{"delta":{"content":" two"}}]})";
  const Chunk chunk = chunks.parse(next).value();
  EXPECT_EQ(chunk.text, " two");
  EXPECT_EQ(chunk.text.data(), next.data() + next.find(" two"));
}

TEST(StreamedChunks, SayWhatAFullParseSaysWhateverCameBefore) {
  const std::vector<std::pair<std::string, std::string>> frames{
      {R"({"id":"a","choices":[{"delta":{"content":")", R"("},"finish_reason":null}]})"},
      {R"({"id":"a","choices":[{"delta":{"content":")", R"("},"finish_reason":"stop"}]})"},
      {R"({"id":"a","choices":[{"delta":{"reasoning":")", R"("},"finish_reason":null}]})"},
      {R"({"id":")", R"(","choices":[{"delta":{"content":"a"}}]})"},
      {R"({"id":")", R"(","choices":[{"delta":{"content":"\u0061"}}]})"},
      {R"({"choices":[{"text":")", R"("}],"usage":{"completion_tokens":3}})"}};
  const std::vector<std::string> texts{"a",     "id",   ",",    ":",       "",
                                       " word", "\\n",  "\\",   "\"",      "\t",
                                       "é",     "\xC3", "stop", "\\u0061", R"(x","reasoning":"y)"};
  std::mt19937 random(1);
  StreamedChunks chunks;
  std::size_t frame = 0;
  for (int step = 0; step < 5000; ++step) {
    if (random() % 4 == 0) frame = random() % frames.size();
    const std::string event = frames[frame].first + texts[random() % texts.size()] + frames[frame].second;
    const std::string expected = all_that_is_said(parse_chunk(event));
    ASSERT_EQ(all_that_is_said(chunks.parse(event)), expected) << event;
  }
}

}  // namespace
}  // namespace wattmark::load
