#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "load/plan.hpp"
#include "records/sink.hpp"

namespace wattmark::report {

struct BenchOptions {
  std::vector<std::string> metrics{"ttft", "tpot", "itl"};  // And "e2el".
  std::vector<double> percentiles{99};
  load::GoodputLimits goodput;
  bool detailed = false;  // Keeps every request's times in memory until the end.
};

// What opens the result file, beside what the plan says.
struct BenchHeading {
  std::string backend, label, model;
  std::uint64_t prompts = 0;
  std::optional<std::uint32_t> max_concurrency;
  std::optional<double> burstiness;  // Empty for even gaps.
  json::object metadata;
};

// "20260301-120000", in local time as vLLM has it.
std::string bench_date();

// Sums up a point by the definitions of `vllm bench serve`. Its duration is that of the whole run, failures
// included, and a reply ends with its stream, not with its last text.
class BenchResult final : public records::Sink {
 public:
  explicit BenchResult(BenchOptions options) : options_(std::move(options)) {}

  void begin_point(const records::Point& /*point*/) override {}
  void add_requests(std::span<const records::Request> requests) override;
  void add_series(std::span<const records::Series> /*series*/) override {}
  void finish_point(const records::Point& point) override;

  // Of the finished point: the measured part of the result file, and the console summary.
  const json::object& result() const { return result_; }
  const std::string& text() const { return text_; }
  json::object document(const load::Plan& plan, const BenchHeading& heading) const;  // The whole file.

 private:
  void add_completed(const records::Request& request);
  void add_totals(const records::Point& point);
  void add_latency(const std::string& key, std::string_view label, std::string_view heading,
                   Samples& samples);
  void add_details();
  void show(std::string_view label, const json::value& value);

  BenchOptions options_;
  Samples ttft_ms_, tpot_ms_, itl_ms_, e2el_ms_;
  std::uint64_t completed_ = 0, good_ = 0;
  std::optional<std::uint64_t> input_tokens_, output_tokens_;
  Duration start_ = Duration::max(), end_ = Duration::min();
  std::map<std::uint64_t, records::Request> details_;
  json::object result_;
  std::string text_;
};

}  // namespace wattmark::report
