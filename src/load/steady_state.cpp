#include "load/steady_state.hpp"

#include <algorithm>

namespace wattmark::load {

void SteadyStateMeter::add(const records::Request& request) {
  first_sent_ = std::min(first_sent_, request.sent);
  last_sent_ = std::max(last_sent_, request.sent);
  if (request.outcome == records::Outcome::failed || request.chunks.empty()) return;
  const bool completed = request.outcome == records::Outcome::completed;
  if (!start_ && !completed) return;
  if (!start_) start_ = std::max(request.chunks.back(), first_sent_ + ramp_);
  // A cancelled request is only the part of a request that its output shows.
  const double part =
      completed ? 1
      : request.asked_output_tokens
          ? std::min(1.0, static_cast<double>(*request.output_tokens) / *request.asked_output_tokens)
          : 0;
  input_known_ = input_known_ && request.input_tokens;
  open_.push_back({request.sent, request.chunks.front(), request.chunks.back(), part,
                   input_known_ ? static_cast<double>(*request.input_tokens) : 0,
                   static_cast<double>(*request.output_tokens)});
  if (open_.size() < sweep_at_) return;
  std::erase_if(open_, [&](const Span& span) {
    const bool closed = span.last_chunk <= last_sent_;
    if (closed) count(span);
    return closed;
  });
  sweep_at_ = std::max(sweep_at_, 2 * open_.size());
}

void SteadyStateMeter::count(const Span& span) {
  const auto share_inside = [&](Duration from, Duration to) {
    if (from == to) return from > *start_ && from <= last_sent_ ? 1.0 : 0.0;
    return std::max(0.0, to_seconds(std::min(to, last_sent_) - std::max(from, *start_))) /
           to_seconds(to - from);
  };
  const double whole = span.part * share_inside(span.sent, span.last_chunk);
  requests_ += whole;
  input_tokens_ += whole * span.input_tokens;
  output_tokens_ += share_inside(span.first_chunk, span.last_chunk) * span.output_tokens;
}

std::optional<records::SteadyState> SteadyStateMeter::finish() {
  for (const Span& span : open_) count(span);
  open_.clear();
  // Just under one, since the client's own turn-round is part of the window.
  constexpr double least_requests = 0.9;
  if (!start_ || last_sent_ <= *start_ || requests_ < least_requests) return std::nullopt;
  const double window_s = to_seconds(last_sent_ - *start_);
  records::SteadyState steady{.start_s = to_seconds(*start_ - first_sent_),
                              .end_s = to_seconds(last_sent_ - first_sent_),
                              .requests_per_s = requests_ / window_s,
                              .output_tokens_per_s = output_tokens_ / window_s};
  if (input_known_) steady.total_tokens_per_s = (input_tokens_ + output_tokens_) / window_s;
  return steady;
}

}  // namespace wattmark::load
