#include <array>
#include <unordered_set>

#include "base/random.hpp"
#include "playback.hpp"

namespace wattmark::workload::playback {
namespace {

using Figures = std::array<std::uint64_t, 6>;

// Counts as a server with an unlimited prefix cache would, from the text alone.
struct CacheModel {
  void serve(const Requests& requests) {
    for (const Request& request : requests) {
      serve(request);
      sub_agents += request.sub_agents.size();
      for (const Requests& child : request.sub_agents) serve(child);
    }
  }

  void serve(const Request& request) {
    ++requests_served;
    output += *request.turn.output_tokens;
    planned_hits += (request.turn.planned_cached_tokens + block_words - 1) / block_words;
    std::uint64_t prefix = 0;
    std::size_t words = 0;
    const char* block = request.text.data();
    const char* const end = block + request.text.size();
    for (const char* at = block; at <= end; ++at) {
      if ((at<end&& * at> ' ') || at[-1] <= ' ') continue;
      if (++words % block_words != 0 && (at < end || !counts_partial_blocks)) continue;
      prefix = derive_seed({prefix, std::hash<std::string_view>{}({block, at})});
      block = at;
      ++blocks;
      if (!cache.insert(prefix).second) ++hits;
    }
    input += words;
  }

  Figures figures() const { return {requests_served, sub_agents, input, output, hits, blocks}; }

  std::size_t block_words;
  bool counts_partial_blocks;
  std::unordered_set<std::uint64_t> cache;
  std::uint64_t requests_served = 0, sub_agents = 0, input = 0, output = 0, hits = 0, blocks = 0,
                planned_hits = 0;
};

class RealTraces : public WorkloadTest {
 protected:
  void SetUp() override {
    if (!testing::shared_data("load")) GTEST_SKIP() << "conformance data is not beside the checkout";
  }

  void load_shared(const std::string& name) {
    spec.file = testing::shared_data("load/" + name).value();
    load();
  }
};

TEST_F(RealTraces, MooncakePromptsGiveThePublishedTotalsAndHits) {
  load_shared("mooncake/conversation_trace.jsonl");
  CacheModel server{.block_words = 512, .counts_partial_blocks = true};
  for (std::uint64_t number = 0; number < workload->size(); ++number) server.serve(play(number));
  EXPECT_EQ(server.figures(), (Figures{12031, 0, 144793823, 4122048, 105710, 288500}));
  EXPECT_EQ(server.planned_hits, server.hits);
  EXPECT_NEAR(to_ms(workload->scheduled_at(12030).value()), 3536999, 0.001);
}

TEST_F(RealTraces, WekaPromptsGiveThePublishedTotalsAndHits) {
  const std::vector<std::pair<std::string, Figures>> published{
      {"0504", {3, 0, 33739, 337, 343, 525}},          {"0146", {7, 0, 797591, 2730, 10645, 12460}},
      {"0001", {41, 0, 4873373, 27119, 71008, 76127}}, {"0291", {32, 2, 2254119, 19504, 31603, 35209}},
      {"0277", {53, 4, 2576410, 31862, 35139, 40230}}, {"0274", {105, 3, 5990912, 48868, 89129, 93558}},
  };
  for (const auto& [number, figures] : published) {
    load_shared("weka/trace_" + number + ".json");
    CacheModel server{.block_words = 64, .counts_partial_blocks = false};
    server.serve(play(0));
    EXPECT_EQ(server.figures(), figures) << number;
    EXPECT_EQ(server.planned_hits, server.hits) << number;
    EXPECT_THAT(workload->warnings(), ::testing::IsEmpty());
  }
}

TEST_F(RealTraces, WekaWaitsFollowTheRecording) {
  load_shared("weka/trace_0504.json");
  EXPECT_EQ(play(0)[2].delay_s(), 3058);
  load_shared("weka/trace_0146.json");
  EXPECT_EQ(play(0)[1].delay_s(), 18);
  load_shared("weka/trace_0277.json");
  const Requests turns = play(0);
  EXPECT_NEAR(turns[0].sub_agents.at(0)[0].delay_s(), 79.224 - 59.750 - 18.78, 1e-6);
  EXPECT_NEAR(turns[1].delay_s(), 228 - 211.347, 1e-6);
}

TEST_F(RealTraces, TokenizerFilesAreReadToTheirLastEntry) {
  const auto gpt2 = load_tokenizer(testing::shared_data("load/tokenizer/gpt2.tiktoken").value());
  EXPECT_EQ(gpt2->vocabulary_size(), 50256);
  EXPECT_EQ(gpt2->encode(" gazed"), std::vector<TokenId>{50255});

  // Of the 25 added tokens, two are among the 50254 entries; the others are runs of 24 down to 2 spaces.
  const auto neox = load_tokenizer(testing::shared_data("load/tokenizer/20B_tokenizer.json").value());
  EXPECT_EQ(neox->vocabulary_size(), 50254 + 23);
  EXPECT_EQ(neox->encode("<|endoftext|><|padding|>"), (std::vector<TokenId>{0, 1}));
  for (TokenId spaces = 2; spaces <= 24; ++spaces) {
    EXPECT_EQ(neox->encode(std::string(spaces, ' ')), std::vector<TokenId>{50278 - spaces});
  }
  // Only the last of the 50009 merges makes the last entry.
  const std::vector<TokenId> last{50253};
  EXPECT_EQ(neox->encode(neox->decode(last)), last);
}

TEST_F(RealTraces, WithATokenizerPromptsHitTheirLengthExactly) {
  for (const std::string name : {"gpt2.tiktoken", "20B_tokenizer.json"}) {
    const auto real = load_tokenizer(testing::shared_data("load/tokenizer/" + name).value());
    tokenizer = real.get();
    filler = Filler(*real);
    const auto expect_exact = [&] {
      for (const Request& request : play(0, "It is what it is.")) {
        std::size_t tokens = 0;
        for (const std::string& content : request.contents) tokens += real->encode(content).size();
        EXPECT_EQ(tokens, request.turn.input_tokens) << name << " " << spec.file;
      }
    };
    spec = {.input = Lengths::fixed(1000), .prefix_tokens = 77, .turns = 3};
    load();
    EXPECT_EQ(first(0).turn.input_tokens, 1077);
    expect_exact();
    spec = {.max_entries = 1, .start_max_ratio = 0};
    load_shared("mooncake/conversation_trace.jsonl");
    expect_exact();
    load_shared("weka/trace_0504.json");
    expect_exact();
  }
}

}  // namespace
}  // namespace wattmark::workload::playback
