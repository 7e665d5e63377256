#include <gmock/gmock.h>

#include <filesystem>

#include "base/text.hpp"
#include "report/peers/aiperf.hpp"
#include "report/peers/vllm_bench.hpp"
#include "support/aiperf_records.hpp"
#include "support/scratch.hpp"

namespace wattmark::report {
namespace {

using records::Outcome;
using ::testing::HasSubstr;

// Its times are milliseconds: when it was sent, when each chunk came, and when it ended.
records::Request peer_request(std::uint64_t index, std::vector<double> times,
                              Outcome outcome = Outcome::completed) {
  records::Request request{.index = index, .outcome = outcome};
  request.due = request.sent = from_ms(times.front());
  request.ended = from_ms(times.back());
  for (std::size_t at = 1; at + 1 < times.size(); ++at) request.chunks.push_back(from_ms(times[at]));
  request.input_tokens = 1000;
  request.output_tokens = 11;
  if (outcome == Outcome::failed)
    request.cause = "http_500", request.error = "a \"bad\"\nday", request.http_status = 500;
  return request;
}

// Two requests complete between 1 s and 3 s. One warms up, one fails late and one never ends.
std::vector<records::Request> peer_requests() {
  std::vector requests{peer_request(0, {0, 10, 20, 20}), peer_request(2, {2000, 2500, 3000, 3200}),
                       peer_request(1, {1000, 1100, 1150, 1200, 1200}),
                       peer_request(3, {2100, 5000}, Outcome::failed),
                       peer_request(4, {2200, 2300, 4000}, Outcome::unfinished)};
  requests[0].warm_up = true;
  return requests;
}

void feed_peer(records::Sink& sink, const std::vector<records::Request>& requests, json::object plan = {}) {
  records::Point point{.started_at = WallTime(Duration(1'759'522'419'154'829'652)), .plan = std::move(plan)};
  sink.begin_point(point);
  sink.add_requests(requests);
  sink.finish_point(point);
}

double peer_figure(const json::object& summary, const char* tag, const char* stat = "avg") {
  return summary.at(tag).at(stat).to_number<double>();
}

}  // namespace

TEST(AiperfExport, RatesSpanTheSuccessesAlone) {
  const testing::Scratch scratch;
  const auto files = aiperf_export(scratch.path("out"));
  feed_peer(*files, peer_requests());
  EXPECT_DOUBLE_EQ(peer_figure(files->summary(), "benchmark_duration"), 2);
  EXPECT_DOUBLE_EQ(peer_figure(files->summary(), "output_token_throughput"), 11);
  EXPECT_DOUBLE_EQ(peer_figure(files->summary(), "inter_token_latency"), 30);
  EXPECT_DOUBLE_EQ(peer_figure(files->summary(), "output_token_throughput_per_user"), 60);
  EXPECT_DOUBLE_EQ(peer_figure(files->summary(), "error_request_count"), 1);
  EXPECT_THAT(files->tables(),
              ::testing::ContainsRegex(R"(Input Token Throughput \(tokens/sec\) │ 1,000.00 │ +N/A)"));
  const std::string csv = read_text_file(scratch.path("out/profile_export_aiperf.csv"), mebibyte);
  EXPECT_THAT(csv, HasSubstr("\nRequest Latency (ms),600.00,200.00,1000.00,1200.00,208.00,"));
  EXPECT_THAT(csv, HasSubstr("\n\nMetric,Value\nBenchmark Duration (sec),2.00\n"));
}

TEST(AiperfExport, RecordsKeepEveryNanosecondAndTheirErrors) {
  const testing::Scratch scratch;
  feed_peer(*aiperf_export(scratch.path("")), peer_requests());
  std::vector<json::value> lines;
  for_each_line(read_text_file(scratch.path("profile_export.jsonl"), mebibyte),
                [&](std::string_view line, std::size_t) { lines.push_back(parse_json(line, {})); });
  ASSERT_EQ(lines.size(), 4U);
  EXPECT_EQ(lines[0].at_pointer("/metadata/benchmark_phase").as_string(), "warmup");
  EXPECT_EQ(lines[1].at_pointer("/metadata/request_end_ns").as_int64(), 1'759'522'422'154'829'652);
  EXPECT_EQ(compact_json(lines[2].at_pointer("/metrics/inter_chunk_latency/value")), "[50,50]");
  EXPECT_EQ(lines[3].at_pointer("/error/message").as_string(), "a \"bad\"\nday");
  EXPECT_TRUE(lines[3].at("metrics").as_object().empty());
}

TEST(AiperfExport, WhatWasNotMeasuredIsAbsent) {
  const testing::Scratch scratch;
  const auto whole = aiperf_export(scratch.path(""));
  feed_peer(*whole, {peer_request(0, {0, 10, 10})}, {{"target", json::object{{"stream", false}}}});
  EXPECT_TRUE(whole->summary().contains("request_latency"));
  EXPECT_FALSE(whole->summary().contains("time_to_first_token"));

  const auto failed = aiperf_export(scratch.path(""));
  feed_peer(*failed, {peer_request(0, {0, 10}, Outcome::failed)});
  EXPECT_EQ(peer_figure(failed->summary(), "request_error_rate"), 100);
  EXPECT_FALSE(failed->summary().contains("request_latency"));
  EXPECT_FALSE(failed->summary().contains("request_throughput"));
}

TEST(AiperfExport, AnEarlierSummaryGoesWhenItsRecordsDo) {
  const testing::Scratch scratch;
  const std::string stale = scratch.write("profile_export_aiperf.json", "{}");
  aiperf_export(scratch.path(""))->begin_point({});
  EXPECT_FALSE(std::filesystem::exists(stale));
}

TEST(AiperfExport, SlicesGoByTheTimeOfSending) {
  const testing::Scratch scratch;
  feed_peer(*aiperf_export(scratch.path(""), {.prefix = "run", .slice_s = 0.25}), peer_requests());
  const auto slices = parse_json(read_text_file(scratch.path("run_timeslices.json"), mebibyte), {})
                          .at("timeslices")
                          .as_array();
  ASSERT_EQ(slices.size(), 2U);
  EXPECT_EQ(slices[1].at("start_ns").as_int64() - slices[0].at("start_ns").as_int64(), 1'000'000'000);
  EXPECT_DOUBLE_EQ(peer_figure(slices[1].as_object(), "time_to_first_token"), 500);
  EXPECT_DOUBLE_EQ(peer_figure(slices[1].as_object(), "request_throughput"), 4);
}

TEST(AiperfExport, ConformsToTheSummaryThatAiperfWrote) {
  const auto folder = testing::shared_data("load/aiperf/gpt-oss-c100");
  if (!folder) GTEST_SKIP() << "conformance data is not beside the checkout";
  const auto requests = testing::read_aiperf_records(*folder + "/profile_export.jsonl");
  const json::value theirs =
      parse_json(read_text_file(*folder + "/profile_export_aiperf.json", mebibyte), {});
  const testing::Scratch scratch;
  const auto files = aiperf_export(scratch.path(""));
  feed_peer(*files, requests);

  std::size_t compared = 0;
  for (const auto& [early_tag, figures] : theirs.at("records").as_object()) {
    const std::string tag = early_tag == "ttft"   ? "time_to_first_token"
                            : early_tag == "ttst" ? "time_to_second_token"
                                                  : early_tag;
    const json::value* ours = files->summary().if_contains(tag);
    for (const char* stat :
         {"avg", "min", "max", "p1", "p5", "p25", "p50", "p75", "p90", "p95", "p99", "std"}) {
      const auto expected = number_member(figures, stat);
      if (ours == nullptr || !expected) continue;
      EXPECT_NEAR(ours->at(stat).to_number<double>(), *expected, 1e-6 * *expected) << tag << " " << stat;
      ++compared;
    }
  }
  EXPECT_EQ(compared, 7U * 12 + 7);
}

TEST(BenchResult, DurationSpansFailuresAndAReplyEndsWithItsStream) {
  BenchResult bench(
      {.metrics = {"tpot", "e2el"}, .percentiles = {99.9}, .goodput = {.ttft_ms = 100}, .detailed = true});
  feed_peer(bench, peer_requests());
  const auto figure = [&](const char* key) { return bench.result().at(key).to_number<double>(); };
  EXPECT_DOUBLE_EQ(figure("duration"), 4);
  EXPECT_DOUBLE_EQ(figure("output_throughput"), 5.5);
  EXPECT_DOUBLE_EQ(figure("request_goodput"), 0.25);
  EXPECT_DOUBLE_EQ(figure("mean_tpot_ms"), 40);
  EXPECT_DOUBLE_EQ(figure("p99.9_e2el_ms"), 1199);
  EXPECT_FALSE(bench.result().contains("mean_ttft_ms"));
  EXPECT_EQ(compact_json(bench.result().at("ttfts")), "[0.1,0.5,null,null]");
  EXPECT_THAT(bench.text(), HasSubstr("\nMean E2EL (ms):                          700.00\n"));
}

TEST(BenchResult, NoSuccessGivesNullNotZero) {
  BenchResult bench({});
  feed_peer(bench, {peer_request(0, {0, 10}, Outcome::failed)});
  for (const char* key : {"mean_ttft_ms", "p99_tpot_ms", "request_throughput", "output_throughput"}) {
    EXPECT_TRUE(bench.result().at(key).is_null()) << key;
  }
}

}  // namespace wattmark::report
