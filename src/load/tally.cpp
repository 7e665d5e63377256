#include "load/tally.hpp"

#include <algorithm>
#include <cmath>

#include "telemetry/benchmark_power.hpp"

namespace wattmark::load {
namespace {

void add_if_present(Samples& samples, std::optional<double> value) {
  if (value) samples.add(*value);
}

}  // namespace

void Tally::Stretch::cover(Duration from, Duration to) {
  first = std::min(first, from);
  last = std::max(last, to);
}

Tally::Tally(const Plan& plan, bool agentic)
    : pacing_(plan.pacing),
      goodput_(plan.goodput),
      agentic_(agentic),
      steady_(from_seconds(plan.pacing.ramp_s)) {}

void Tally::add(const records::Request& request) {
  ++summary_.requests.sent;
  window_.first = std::min(window_.first, request.sent);
  if (request.agent == 0 && request.turn == 0) {
    ++plays_;
    plays_due_.cover(request.due, request.due);
    plays_sent_.cover(request.sent, request.sent);
  }
  send_lag_.add(to_ms(request.send_lag));
  steady_.add(request);
  time_weighted_.add(request);

  if (request.outcome == records::Outcome::completed) return add_completed(request);
  if (request.outcome == records::Outcome::unfinished) {
    ++summary_.requests.unfinished;
    // The server was at work until the cancel. If it had stalled, ending at its last chunk would hide that.
    window_.last = std::max(window_.last, request.ended);
    if (!request.chunks.empty()) add_output(request, unfinished_);
    return;
  }
  ++summary_.requests.failed;
  auto& group = summary_.failures[request.cause];
  if (group.count++ == 0) group.example = request.error;
}

void Tally::add_output(const records::Request& request, Totals& totals) {
  window_.last = std::max(window_.last, request.chunks.back());
  input_known_ = input_known_ && request.input_tokens;
  asked_input_known_ = asked_input_known_ && request.asked_input_tokens;
  if (input_known_) totals.input += *request.input_tokens;
  if (asked_input_known_) totals.asked_input += *request.asked_input_tokens;
  totals.output += *request.output_tokens;
  totals.chunks += request.chunks.size();
  summary_.client.merged_chunks += request.merged_chunks;
  read_lag_.add(to_ms(request.read_lag));
}

void Tally::add_completed(const records::Request& request) {
  ++summary_.requests.completed;
  add_output(request, completed_);
  token_source_ = std::max(token_source_, request.token_source);
  if (request.cached_tokens) {
    if (!summary_.cached_tokens) summary_.cached_tokens.emplace();
    *summary_.cached_tokens += *request.cached_tokens;
  }
  if (request.input_tokens) input_length_.add(*request.input_tokens);
  output_length_.add(*request.output_tokens);

  const double ttft = *records::ttft_ms(request);
  const auto tpot = records::tpot_ms(request);
  ttft_.add(ttft);
  add_if_present(tpot_, tpot);
  add_if_present(e2e_, records::e2e_ms(request));
  add_if_present(second_token_, records::second_token_ms(request));
  add_if_present(first_answer_, records::first_answer_ms(request));
  add_if_present(ttft_from_due_, records::ttft_from_due_ms(request));
  add_if_present(e2e_from_due_, records::e2e_from_due_ms(request));
  if (agentic_ && tpot) tpot_with_ttft_.add(*tpot + ttft / *request.output_tokens);
  for (std::size_t index = 1; index < request.chunks.size(); ++index) {
    gaps_.add(to_ms(request.chunks[index] - request.chunks[index - 1]));
  }
  if (goodput_.any() && is_good(request, goodput_)) ++good_;
}

bool is_good(const records::Request& request, const GoodputLimits& limits) {
  // A reply of one token has no pace to fall short in.
  const auto within = [](std::optional<double> value, std::optional<double> limit) {
    return !limit || !value || *value <= *limit;
  };
  const auto tpot = records::tpot_ms(request);
  const auto least_rate = limits.min_tokens_per_s_per_user;
  return within(records::ttft_ms(request), limits.ttft_ms) && within(tpot, limits.tpot_ms) &&
         within(records::e2e_ms(request), limits.e2e_ms) &&
         (!least_rate || !tpot || 1000 / *tpot >= *least_rate);
}

telemetry::Benchmark Tally::benchmark(WallTime origin) const {
  telemetry::Benchmark benchmark{.completed = static_cast<double>(summary_.requests.completed),
                                 .output_tokens = static_cast<double>(completed_.output)};
  if (input_known_) benchmark.input_tokens = static_cast<double>(completed_.input);
  if (window_.last <= window_.first) return benchmark;
  benchmark.start_unix = to_seconds(origin.time_since_epoch() + window_.first);
  benchmark.end_unix = to_seconds(origin.time_since_epoch() + window_.last);
  benchmark.duration_s = to_seconds(window_.last - window_.first);
  return benchmark;
}

void Tally::finish_tokens() {
  // A cancelled stream never gets its usage. Those that ended show how many tokens a chunk holds.
  summary_.unfinished_output_tokens =
      completed_.chunks == 0
          ? unfinished_.output
          : std::llround(static_cast<double>(unfinished_.chunks) * static_cast<double>(completed_.output) /
                         static_cast<double>(completed_.chunks));
  summary_.output_tokens = completed_.output + summary_.unfinished_output_tokens;
  if (input_known_) summary_.input_tokens = completed_.input + unfinished_.input;
  if (asked_input_known_) summary_.asked_input_tokens = completed_.asked_input + unfinished_.asked_input;
  summary_.token_source =
      records::name_of(completed_.chunks == 0 ? records::TokenSource::estimate : token_source_);
  summary_.input_length = input_length_.distribution();
  summary_.output_length = output_length_.distribution();
}

void Tally::finish_rates() {
  if (window_.last <= window_.first) return;
  summary_.duration_s = to_seconds(window_.last - window_.first);
  const auto per_s = [&](std::uint64_t count) { return static_cast<double>(count) / *summary_.duration_s; };
  summary_.output_tokens_per_s = per_s(*summary_.output_tokens);
  if (summary_.input_tokens) {
    summary_.input_tokens_per_s = per_s(*summary_.input_tokens);
    summary_.total_tokens_per_s = per_s(*summary_.input_tokens + *summary_.output_tokens);
  }
  if (summary_.requests.completed == 0) return;
  summary_.requests_per_s = per_s(summary_.requests.completed);
  if (goodput_.any()) summary_.goodput_requests_per_s = per_s(good_);
  summary_.steady_state = steady_.finish();
}

void Tally::finish_stream_figures() {
  summary_.ttft_ms = ttft_.distribution();
  summary_.tpot_ms = tpot_.distribution();
  summary_.itl_ms = gaps_.distribution();
  summary_.second_token_ms = second_token_.distribution();
  summary_.first_answer_ms = first_answer_.distribution();
  summary_.ttft_from_due_ms = ttft_from_due_.distribution();
  summary_.time_weighted = time_weighted_.finish();
  if (const auto token_ms = agentic_ ? tpot_with_ttft_.percentile(90) : tpot_.percentile(50)) {
    summary_.interactivity_tokens_per_s = 1000 / *token_ms;
    summary_.interactivity_basis = agentic_ ? "p90_tpot_with_ttft" : "median_tpot";
  }
}

records::Summary Tally::finish(bool streamed) {
  summary_.client.chunks = completed_.chunks + unfinished_.chunks;
  summary_.client.send_lag_ms = send_lag_.distribution();
  summary_.client.read_lag_ms = read_lag_.distribution();
  if (pacing_.requests_per_s || pacing_.fixed_schedule) {
    const auto rate_over = [&](const Stretch& stretch) -> std::optional<double> {
      if (plays_ < 2 || stretch.last == stretch.first) return std::nullopt;
      return static_cast<double>(plays_ - 1) / to_seconds(stretch.last - stretch.first);
    };
    summary_.asked_requests_per_s = pacing_.requests_per_s ? pacing_.requests_per_s : rate_over(plays_due_);
    summary_.sent_requests_per_s = rate_over(plays_sent_);
  }
  if (summary_.client.chunks == 0) return summary_;
  finish_tokens();
  finish_rates();
  summary_.e2e_ms = e2e_.distribution();
  summary_.e2e_from_due_ms = e2e_from_due_.distribution();
  if (streamed) finish_stream_figures();
  // A whole reply would meet any limit on its pace, for want of one.
  if (!streamed && goodput_.needs_stream()) summary_.goodput_requests_per_s.reset();
  return summary_;
}

}  // namespace wattmark::load
