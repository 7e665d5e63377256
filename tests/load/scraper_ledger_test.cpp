#include "load/scraper_ledger.hpp"

#include <gtest/gtest.h>

#include "base/text_file.hpp"
#include "support/scratch.hpp"

namespace wattmark::load {
namespace {

using LedgerFigures = std::map<std::string, double>;

MetricsLedger ledger_of(const std::vector<std::string>& pages, std::size_t max_samples = 1000) {
  MetricsLedger ledger(max_samples);
  Duration at{};
  for (const auto& page : pages) {
    ledger.add(at, prometheus::read(page), at > Duration::zero());
    at += std::chrono::seconds(1);
  }
  return ledger;
}

}  // namespace

TEST(MetricsLedger, CountersGainAcrossAResetAndNewOnesStartAtZero) {
  const auto ledger =
      ledger_of({"atom:prompt_tokens_total 100\natom:preemptions_total 4", "atom:prompt_tokens_total 130",
                 "atom:prompt_tokens_total 5\natom:generation_tokens_total 7\natom:preemptions_total 4"});
  EXPECT_EQ(ledger.counter_figures(),
            (LedgerFigures{{"prompt_tokens", 35}, {"generated_tokens", 7}, {"preempted_requests", 0}}));
  EXPECT_TRUE(ledger.saw_reset());
  EXPECT_TRUE(ledger_of({"atom:prompt_tokens_total 100"}).counter_figures().empty());
}

TEST(MetricsLedger, SglangRanksAndPrioritiesAreNotCountedTwice) {
  const auto ledger = ledger_of({"sglang:num_running_reqs 50", R"(
      sglang:num_running_reqs{dp_rank="0",tp_rank="0",priority=""} 3
      sglang:num_running_reqs{dp_rank="0",tp_rank="0",priority="9"} 2
      sglang:num_running_reqs{dp_rank="0",tp_rank="1",priority=""} 3
      sglang:num_running_reqs{dp_rank="1",tp_rank="2",priority=""} 5
      sglang:token_usage{dp_rank="0"} 0.25
      sglang:token_usage{dp_rank="1"} 0.75
      sglang:prompt_tokens_total 200
      sglang:cached_tokens_total{cache_source="device"} 40
      sglang:cached_tokens_total{cache_source="host"} 10)"});
  EXPECT_EQ(ledger.gauge_figures(), (LedgerFigures{{"mean_running_requests", 8},
                                                   {"max_running_requests", 8},
                                                   {"mean_kv_cache_usage_ratio", 0.5},
                                                   {"max_kv_cache_usage_ratio", 0.5}}));
  EXPECT_EQ(ledger.counter_figures().at("prefix_cache_hit_ratio"), 0.25);
}

TEST(MetricsLedger, AHistogramGivesItsMeanAndTheBoundsThatItKnows) {
  const auto page = [](int fast, int slow, int all, int sum_s) {
    const std::string name = "\nvllm:time_to_first_token_seconds";
    return name + "_bucket{le=\"2.0\"} " + std::to_string(fast) + name + "_bucket{le=\"10.0\"} " +
           std::to_string(slow) + name + "_bucket{le=\"+Inf\"} " + std::to_string(all) + name + "_count " +
           std::to_string(all) + name + "_sum " + std::to_string(sum_s);
  };
  EXPECT_EQ(
      ledger_of({page(90, 90, 90, 10), page(95, 99, 100, 50)}).counter_figures(),
      (LedgerFigures{{"mean_ttft_ms", 4000}, {"p50_ttft_at_most_ms", 2000}, {"p90_ttft_at_most_ms", 10000}}));
}

TEST(MetricsLedger, SeriesSkipNoiseAndThinEvenly) {
  std::vector<std::string> pages;
  pages.reserve(30);
  for (int page = 0; page < 30; ++page) {
    pages.push_back("a_created 1\na_bucket 1\npython_gc 1\nother_engine{x=\"1\"} " + std::to_string(page));
  }
  const auto series = ledger_of(pages, 10).take_series();
  ASSERT_EQ(series.size(), 1U);
  EXPECT_EQ(series[0].labels, "x=\"1\"");
  std::vector<double> values;
  for (const auto& sample : series[0].samples) values.push_back(sample.value);
  EXPECT_EQ(values, (std::vector<double>{0, 4, 8, 12, 16, 20, 24, 28}));
}

TEST(MetricsLedger, ConformsOnRealVllmPages) {
  const auto folder = testing::shared_data("load/prometheus");
  if (!folder) GTEST_SKIP() << "conformance data is not beside the checkout";
  const auto page = [&](const std::string& name) {
    return read_text_file(*folder + "/vllm_" + name + ".prom", mebibyte);
  };
  EXPECT_EQ(prometheus::read(page("after")).skipped_lines, 0U);

  const auto figures = ledger_of({page("before"), page("after")}).counter_figures();
  for (const auto& [name, value] : LedgerFigures{{"finished_requests", 5},
                                                 {"finished_stop_requests", 1},
                                                 {"finished_length_requests", 4},
                                                 {"prompt_tokens", 49},
                                                 {"generated_tokens", 571},
                                                 {"mean_ttft_ms", 29.804},
                                                 {"prefix_cache_query_tokens", 49},
                                                 {"prefix_cache_hit_ratio", 0}}) {
    EXPECT_NEAR(figures.at(name), value, 0.0005) << name;
  }
  const auto idle = ledger_of({page("idle"), page("idle")}).counter_figures();
  EXPECT_EQ(idle.at("generated_tokens"), 0);
  EXPECT_FALSE(idle.contains("mean_ttft_ms"));
  EXPECT_FALSE(idle.contains("prefix_cache_hit_ratio"));
}

}  // namespace wattmark::load
