#include "report/peers/aiperf_metrics.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

namespace wattmark::report::aiperf {
namespace {

using records::Request;
using Value = std::optional<double>;
constexpr std::string_view per_user = "tokens/sec/user";

// In the order of the console's rows.
constexpr auto names = std::to_array<Name>({
    {"effective_concurrency", "Effective Concurrency", "requests", Group::effective},
    {"effective_decode_throughput", "Effective Decode Throughput", "tokens/sec", Group::effective},
    {"effective_prefill_throughput", "Effective Prefill Throughput", "tokens/sec", Group::effective},
    {"effective_decode_concurrency", "Effective Decode Concurrency", "requests", Group::effective},
    {"effective_prefill_concurrency", "Effective Prefill Concurrency", "requests", Group::effective},
    {"effective_total_throughput", "Effective Total Throughput", "tokens/sec", Group::effective},
    {"effective_decode_throughput_per_user", "Effective Decode Throughput Per User", per_user,
     Group::effective},
    {"effective_prefill_throughput_per_user", "Effective Prefill Throughput Per User", per_user,
     Group::effective},
    {"tokens_in_flight", "Tokens In Flight", "tokens", Group::effective},
    {"effective_latency", "Effective Latency (CO-aware)", "ms", Group::effective},
    {"active_decode_throughput", "Active Decode Throughput", "tokens/sec", Group::active},
    {"active_prefill_throughput", "Active Prefill Throughput", "tokens/sec", Group::active},
    {"active_decode_throughput_per_user", "Active Decode Throughput Per User", per_user, Group::active},
    {"active_prefill_throughput_per_user", "Active Prefill Throughput Per User", per_user, Group::active},
    {"active_total_throughput", "Active Total Throughput", "tokens/sec", Group::active},
    {"usage_prompt_tokens", "Usage Prompt Tokens", "tokens", Group::usage},
    {"usage_prompt_cache_read_tokens", "Usage Prompt Cache Read Tokens", "tokens", Group::usage},
    {"usage_completion_tokens", "Usage Completion Tokens", "tokens", Group::usage},
    {"usage_total_tokens", "Usage Total Tokens", "tokens", Group::usage},
    {"total_usage_prompt_tokens", "Total Usage Prompt Tokens", "tokens", Group::usage},
    {"total_usage_prompt_cache_read_tokens", "Total Usage Prompt Cache Read Tokens", "tokens", Group::usage},
    {"overall_usage_prompt_cache_read_pct", "Overall Usage Prompt Cache Read %", "%", Group::usage},
    {"total_usage_completion_tokens", "Total Usage Completion Tokens", "tokens", Group::usage},
    {"total_usage_total_tokens", "Total Usage Total Tokens", "tokens", Group::usage},
    {"time_to_first_token", "Time to First Token", "ms", Group::main},
    {"time_to_second_token", "Time to Second Token", "ms", Group::main},
    {"time_to_first_output_token", "Time to First Output Token", "ms", Group::main},
    {"request_latency", "Request Latency", "ms", Group::main},
    {"decode_duration", "Decode Duration", "ms", Group::main},
    {"inter_token_latency", "Inter Token Latency", "ms", Group::main},
    {"output_token_throughput_per_user", "Output Token Throughput Per User", per_user, Group::main},
    {"e2e_output_token_throughput", "E2E Output Token Throughput", per_user, Group::main},
    {"output_sequence_length", "Output Sequence Length", "tokens", Group::main},
    {"input_sequence_length", "Input Sequence Length", "tokens", Group::main},
    {"output_token_throughput", "Output Token Throughput", "tokens/sec", Group::main},
    {"input_token_throughput", "Input Token Throughput", "tokens/sec", Group::main},
    {"request_throughput", "Request Throughput", "requests/sec", Group::main},
    {"goodput", "Goodput", "requests/sec", Group::main},
    {"completed_request_count", "Completed Requests (Success + Error)", "requests", Group::main},
    {"request_error_rate", "Request Error Rate", "%", Group::main},
    {"request_count", "Request Count", "requests", Group::main},
    {"error_request_count", "Error Request Count", "requests", Group::none},
    {"good_request_count", "Good Request Count", "requests", Group::none},
    {"good_request_fraction", "GoodRequestFraction", "ratio", Group::none},
    {"benchmark_duration", "Benchmark Duration", "sec", Group::none},
    {"credit_to_start_latency", "Credit-to-Start Latency", "ms", Group::none},
    {"inter_chunk_latency", "Inter Chunk Latency", "ms", Group::none},
    {"prefill_throughput_per_user", "Prefill Throughput Per User", per_user, Group::none},
    {"total_isl", "Total Input Sequence Length", "tokens", Group::none},
    {"total_osl", "Total Output Sequence Length", "tokens", Group::none},
    {"total_token_throughput", "Total Token Throughput", "tokens/sec", Group::none},
});

constexpr const Name* named(std::string_view tag) {
  for (const Name& name : names) {
    if (name.tag == tag) return &name;
  }
  throw std::logic_error("no AIPerf metric is tagged " + std::string(tag));
}

Value ratio(Value amount, Value over, double scale = 1) {
  return amount && over > 0.0 ? Value(*amount * scale / *over) : std::nullopt;
}

Value sum_of(Value a, Value b) {
  return a && b ? Value(*a + *b) : std::nullopt;
}

Value as_usage(const Request& request, Value tokens) {
  return request.token_source == records::TokenSource::server ? tokens : std::nullopt;
}

struct Formula {
  const Name* name;
  bool needs_stream;
  Value (*of)(const Request&);  // Of a completed request.
};

constexpr std::array<Formula, Record::size> formulas{{
    {named("time_to_first_token"), true, records::ttft_ms},
    {named("time_to_second_token"), true, records::second_token_ms},
    {named("time_to_first_output_token"), true, records::first_answer_ms},
    {named("request_latency"), false, records::e2e_ms},
    {named("effective_latency"), false, records::e2e_from_due_ms},
    {named("inter_token_latency"), true, records::tpot_ms},
    {named("credit_to_start_latency"), false,
     [](const Request& r) -> Value { return to_ms(r.sent - r.due); }},
    {named("decode_duration"), true,
     [](const Request& r) -> Value { return to_ms(r.chunks.back() - r.chunks.front()); }},
    {named("output_token_throughput_per_user"), true,
     [](const Request& r) { return ratio(1e3, records::tpot_ms(r)); }},
    {named("e2e_output_token_throughput"), false,
     [](const Request& r) { return ratio(r.output_tokens, records::e2e_ms(r), 1e3); }},
    {named("prefill_throughput_per_user"), true,
     [](const Request& r) { return ratio(r.input_tokens, records::ttft_ms(r), 1e3); }},
    {named("input_sequence_length"), false, [](const Request& r) -> Value { return r.input_tokens; }},
    {named("output_sequence_length"), false, [](const Request& r) -> Value { return r.output_tokens; }},
    {named("usage_prompt_tokens"), false, [](const Request& r) { return as_usage(r, r.input_tokens); }},
    {named("usage_completion_tokens"), false, [](const Request& r) { return as_usage(r, r.output_tokens); }},
    {named("usage_total_tokens"), false,
     [](const Request& r) { return as_usage(r, sum_of(r.input_tokens, r.output_tokens)); }},
    {named("usage_prompt_cache_read_tokens"), false,
     [](const Request& r) -> Value { return r.cached_tokens; }},
}};

void add_number(Metrics& metrics, std::string_view tag, Value value) {
  if (value) metrics.push_back({.name = named(tag), .avg = value});
}

void add_distribution(Metrics& metrics, std::string_view tag, const std::optional<Distribution>& found) {
  if (!found) return;
  const Distribution& d = *found;
  const Value count = d.count;  // An imported figure may have neither a count nor a mean.
  const Value sum = d.mean && count ? Value(*d.mean * *count) : std::nullopt;
  metrics.push_back({named(tag), d.mean, d.min, d.max, sum, d.p1, d.p5, d.p10, d.p25, d.p50, d.p75, d.p90,
                     d.p95, d.p99, d.std, count});
}

void add_time_weighted(Metrics& metrics, const records::Summary& summary) {
  for (const Name& name : names) {
    const auto found = summary.time_weighted.find(std::string(name.tag));
    if (found == summary.time_weighted.end()) continue;
    const records::TimeWeighted& w = found->second;
    metrics.push_back({.name = &name,
                       .avg = w.mean,
                       .min = w.min,
                       .max = w.max,
                       .p50 = w.p50,
                       .p90 = w.p90,
                       .p95 = w.p95,
                       .p99 = w.p99,
                       .std = w.std});
  }
}

void add_counts(Metrics& metrics, std::uint64_t completed, std::uint64_t failed) {
  if (completed + failed == 0) return;
  add_number(metrics, "request_count", completed);
  if (failed > 0) add_number(metrics, "error_request_count", failed);
  add_number(metrics, "completed_request_count", completed + failed);
  add_number(metrics, "request_error_rate", ratio(failed, completed + failed, 100));
}

}  // namespace

const Name& Record::name(std::size_t index) {
  return *formulas[index].name;
}

Record::Record(const Request& request, bool streamed)
    : sent(request.sent),
      last_chunk(request.ended),
      completed(request.outcome == records::Outcome::completed && !request.chunks.empty()) {
  if (!completed) return;
  last_chunk = request.chunks.back();
  for (std::size_t index = 0; index < size; ++index) {
    if (formulas[index].needs_stream && !streamed) continue;
    if (const Value value = formulas[index].of(request)) {
      has.set(index);
      values[index] = *value;
    }
  }
}

void Meter::add(const Record& record) {
  ++(record.completed ? completed_ : failed_);
  if (!record.completed) return;
  first_sent_ = std::min(first_sent_, record.sent);
  last_chunk_ = std::max(last_chunk_, record.last_chunk);
  for (std::size_t index = 0; index < Record::size; ++index) {
    if (!record.has[index]) continue;
    samples_[index].add(record.values[index]);
    sums_[index] += record.values[index];
  }
}

Value Meter::duration_s() const {
  return completed_ > 0 ? Value(to_seconds(last_chunk_ - first_sent_)) : std::nullopt;
}

Value Meter::total(std::string_view tag) const {
  const auto index = std::ranges::find(formulas, named(tag), &Formula::name) - formulas.begin();
  return samples_[index].count() > 0 ? Value(sums_[index]) : std::nullopt;
}

Metrics Meter::metrics(Value window_s) {
  Metrics metrics;
  for (std::size_t index = 0; index < Record::size; ++index) {
    const std::string tag(Record::name(index).tag);
    add_distribution(metrics, tag, samples_[index].distribution());
    if (samples_[index].count() > 0) metrics.back().sum = sums_[index];
    if (tag.starts_with("usage_")) add_number(metrics, "total_" + tag, total(tag));
  }
  const Value input = total("input_sequence_length"), output = total("output_sequence_length");
  add_counts(metrics, completed_, failed_);
  add_number(metrics, "benchmark_duration", window_s);
  add_number(metrics, "total_isl", input);
  add_number(metrics, "total_osl", output);
  add_number(metrics, "request_throughput", ratio(completed_, window_s));
  add_number(metrics, "input_token_throughput", ratio(input, window_s));
  add_number(metrics, "output_token_throughput", ratio(output, window_s));
  add_number(metrics, "total_token_throughput", ratio(sum_of(input, output), window_s));
  add_number(metrics, "overall_usage_prompt_cache_read_pct",
             ratio(total("usage_prompt_cache_read_tokens"), total("usage_prompt_tokens"), 100));
  return metrics;
}

void add_run_metrics(Metrics& metrics, const records::Summary& summary, Value duration_s) {
  add_time_weighted(metrics, summary);
  add_distribution(metrics, "inter_chunk_latency", summary.itl_ms);
  if (!summary.goodput_requests_per_s || !summary.duration_s) return;
  const double good = std::round(*summary.goodput_requests_per_s * *summary.duration_s);
  add_number(metrics, "good_request_count", good);
  add_number(metrics, "good_request_fraction",
             ratio(good, summary.requests.completed + summary.requests.failed));
  add_number(metrics, "goodput", ratio(good, duration_s));
}

Metrics summary_metrics(const records::Summary& summary) {
  Metrics metrics;
  if (summary.requests.completed == 0) return metrics;
  add_time_weighted(metrics, summary);
  add_distribution(metrics, "effective_latency", summary.e2e_from_due_ms);
  add_distribution(metrics, "time_to_first_token", summary.ttft_ms);
  add_distribution(metrics, "time_to_second_token", summary.second_token_ms);
  add_distribution(metrics, "time_to_first_output_token", summary.first_answer_ms);
  add_distribution(metrics, "request_latency", summary.e2e_ms);
  add_distribution(metrics, "inter_token_latency", summary.tpot_ms);
  add_distribution(metrics, "output_sequence_length", summary.output_length);
  add_distribution(metrics, "input_sequence_length", summary.input_length);
  add_counts(metrics, summary.requests.completed, summary.requests.failed);
  // Our rates count what unfinished requests delivered, so with any of those they are not AIPerf's.
  if (summary.requests.unfinished > 0) return metrics;
  add_number(metrics, "output_token_throughput", summary.output_tokens_per_s);
  add_number(metrics, "input_token_throughput", summary.input_tokens_per_s);
  add_number(metrics, "request_throughput", summary.requests_per_s);
  add_number(metrics, "goodput", summary.goodput_requests_per_s);
  return metrics;
}

}  // namespace wattmark::report::aiperf
