#include "report/peers/vllm_bench.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "base/json_absent.hpp"
#include "report/peers/provenance.hpp"

namespace wattmark::report {
namespace {

void add_to_total(std::optional<std::uint64_t>& total, std::optional<std::uint32_t> tokens) {
  if (tokens) total = total ? *total + *tokens : *tokens;
}

}  // namespace

std::string bench_date() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y%m%d-%H%M%S", &local)};
}

json::object BenchResult::document(const load::Plan& plan, const BenchHeading& heading) const {
  const auto or_inf = [](std::optional<double> number) {
    return number ? json::value(*number) : json::value("inf");
  };
  json::object document{{"date", bench_date()},          {"endpoint_type", heading.backend},
                        {"backend", heading.backend},    {"label", text_or_null(heading.label)},
                        {"model_id", heading.model},     {"tokenizer_id", text_or_null(plan.tokenizer)},
                        {"num_prompts", heading.prompts}};
  for (const auto& [key, value] : heading.metadata) document[key] = value;
  document["request_rate"] = or_inf(plan.pacing.requests_per_s);
  document["burstiness"] = or_inf(heading.burstiness);
  document["max_concurrency"] = or_null(heading.max_concurrency);
  for (const auto& [key, value] : result_) document[key] = value;
  return document;
}

void BenchResult::add_requests(std::span<const records::Request> requests) {
  for (const records::Request& request : requests) {
    if (request.warm_up) continue;
    start_ = std::min(start_, request.sent);
    end_ = std::max(end_, request.ended);
    if (records::ttft_ms(request)) add_completed(request);
    if (options_.detailed) details_[request.index] = request;
  }
}

void BenchResult::add_completed(const records::Request& request) {
  ++completed_;
  add_to_total(input_tokens_, request.input_tokens);
  add_to_total(output_tokens_, request.output_tokens);
  const double ttft = *records::ttft_ms(request), e2el = to_ms(request.ended - request.sent);
  std::optional<double> tpot;
  if (request.output_tokens > 1U) tpot = (e2el - ttft) / (*request.output_tokens - 1);
  ttft_ms_.add(ttft);
  e2el_ms_.add(e2el);
  if (tpot) tpot_ms_.add(*tpot);
  for (std::size_t next = 1; next < request.chunks.size(); ++next) {
    itl_ms_.add(to_ms(request.chunks[next] - request.chunks[next - 1]));
  }
  const auto meets = [](std::optional<double> value, std::optional<double> limit) {
    return !limit || value <= limit;
  };
  const load::GoodputLimits& limits = options_.goodput;
  if (meets(ttft, limits.ttft_ms) && meets(tpot, limits.tpot_ms) && meets(e2el, limits.e2e_ms)) ++good_;
}

void BenchResult::finish_point(const records::Point& point) {
  text_ = fmt::format("{:=^50}\n", " Serving Benchmark Result ");
  add_totals(point);
  // Replies that came whole have no first token.
  if (point.summary.e2e_ms && !point.summary.ttft_ms) ttft_ms_ = tpot_ms_ = Samples();
  add_latency("ttft", "TTFT", "Time to First Token", ttft_ms_);
  add_latency("tpot", "TPOT", "Time per Output Token (excl. 1st token)", tpot_ms_);
  add_latency("itl", "ITL", "Inter-token Latency", itl_ms_);
  add_latency("e2el", "E2EL", "End-to-end Latency", e2el_ms_);
  text_ += fmt::format("{:=^50}\n", "");
  if (options_.detailed) add_details();
  result_["wattmark"] = provenance_json(point);
}

void BenchResult::add_totals(const records::Point& point) {
  const auto put = [this](const char* key, std::string_view label, const json::value& value) {
    show(label, result_[key] = value);
  };
  const auto duration_s = end_ > start_ ? std::optional(to_seconds(end_ - start_)) : std::nullopt;
  const auto rate = [&](std::optional<std::uint64_t> amount) {
    return amount && duration_s && completed_ > 0 ? json::value(static_cast<double>(*amount) / *duration_s)
                                                  : json::value();
  };
  const auto unix_time = [&](Duration at) {
    return duration_s ? json::value(to_seconds((point.started_at + at).time_since_epoch())) : json::value();
  };

  put("completed", "Successful requests", completed_);
  put("failed", "Failed requests", point.summary.requests.failed);
  put("duration", "Benchmark duration (s)", or_null(duration_s));
  put("total_input_tokens", "Total input tokens", or_null(input_tokens_));
  put("total_output_tokens", "Total generated tokens", or_null(output_tokens_));
  put("request_throughput", "Request throughput (req/s)", rate(completed_));
  result_["request_goodput"] = nullptr;
  if (options_.goodput.any()) put("request_goodput", "Request goodput (req/s)", rate(good_));
  put("output_throughput", "Output token throughput (tok/s)", rate(output_tokens_));
  const auto concurrency = point.summary.time_weighted.find("effective_concurrency");
  if (concurrency != point.summary.time_weighted.end()) {
    put("max_concurrent_requests", "Peak concurrent requests",
        static_cast<std::uint64_t>(concurrency->second.max));
  }
  put("total_token_throughput", "Total token throughput (tok/s)",
      input_tokens_ && output_tokens_ ? rate(*input_tokens_ + *output_tokens_) : json::value());
  result_["benchmark_start_time_unix"] = unix_time(start_);
  result_["benchmark_end_time_unix"] = unix_time(end_);
}

void BenchResult::add_latency(const std::string& key, std::string_view label, std::string_view heading,
                              Samples& samples) {
  if (std::ranges::find(options_.metrics, key) == options_.metrics.end()) return;
  const auto slot = [&](std::string_view stat) -> json::value& {
    return result_[fmt::format("{}_{}_ms", stat, key)];
  };
  const auto put = [&](std::string_view stat, std::string_view shown, std::optional<double> value) {
    show(fmt::format("{} {} (ms)", shown, label), slot(stat) = or_null(value));
  };
  const auto spread = samples.distribution();
  text_ += fmt::format("{:-^50}\n", heading);
  put("mean", "Mean", spread ? spread->mean : std::nullopt);
  put("median", "Median", samples.percentile(50));
  slot("std") = or_null(spread ? spread->std : std::nullopt);
  for (const double percent : options_.percentiles) {
    put(fmt::format("p{}", percent), fmt::format("P{}", percent), samples.percentile(percent));
  }
}

// Times here are seconds, as vLLM writes them.
void BenchResult::add_details() {
  json::array input_lens, output_lens, start_times, ttfts, itls, errors;
  for (const auto& [index, request] : std::exchange(details_, {})) {
    const auto ttft = records::ttft_ms(request);
    input_lens.push_back(or_null(request.input_tokens ? request.input_tokens : request.asked_input_tokens));
    output_lens.push_back(ttft ? or_null(request.output_tokens) : json::value());
    start_times.push_back(to_seconds(request.sent));
    ttfts.push_back(ttft ? json::value(*ttft / 1e3) : json::value());
    json::array& gaps = itls.emplace_back(json::array()).as_array();
    for (std::size_t next = 1; ttft && next < request.chunks.size(); ++next) {
      gaps.push_back(to_seconds(request.chunks[next] - request.chunks[next - 1]));
    }
    errors.emplace_back(ttft || !request.error.empty() ? request.error : records::name_of(request.outcome));
  }
  result_["input_lens"] = std::move(input_lens);
  result_["output_lens"] = std::move(output_lens);
  result_["start_times"] = std::move(start_times);
  result_["ttfts"] = std::move(ttfts);
  result_["itls"] = std::move(itls);
  result_["errors"] = std::move(errors);
}

void BenchResult::show(std::string_view label, const json::value& value) {
  const std::string number =
      value.is_double() ? fmt::format("{:.2f}", value.as_double()) : compact_json(value);
  text_ += fmt::format("{:<40} {}\n", fmt::format("{}:", label), value.is_null() ? "N/A" : number);
}

}  // namespace wattmark::report
