#include "load/gate.hpp"

#include <fmt/core.h>

#include "load/causes.hpp"

namespace wattmark::load {
namespace {

// A failure that sending more cannot mend: nothing listens, or it does not want us.
bool is_hopeless(const records::Request& request) {
  if (request.outcome != records::Outcome::failed) return false;
  for (const auto name : {cause::connect, cause::tls, cause::proxy}) {
    if (request.cause == name) return true;
  }
  for (const int status : {301, 302, 307, 308, 401, 403, 404, 405, 407}) {
    if (request.http_status == status) return true;
  }
  return false;
}

}  // namespace

bool TokenBudget::reserve(std::uint64_t tokens) {
  if (!cap_) return true;
  if (used_.fetch_add(tokens) + tokens <= *cap_) return true;
  used_ -= tokens;
  ran_out_ = true;
  return false;
}

void TokenBudget::settle(std::uint64_t reserved, const records::Request& request) {
  if (!cap_) return;
  if (request.token_source == records::TokenSource::server &&
      request.outcome == records::Outcome::completed) {
    used_ += std::uint64_t{*request.input_tokens} + *request.output_tokens - reserved;
  } else if (request.http_status >= 400 && request.http_status < 500) {
    used_ -= reserved;  // Turned away before any work. Whatever else went wrong may still be billed.
  }
}

Gate::Gate(const Extent& extent, std::optional<double> grace_s, TokenBudget& budget,
           std::uint64_t first_index)
    : extent_(extent), grace_s_(grace_s), budget_(budget), first_index_(first_index) {}

void Gate::open(Instant start) {
  start_ = start;
  if (!extent_.duration_s) return;
  closes_at_ = start + from_seconds(*extent_.duration_s);
  if (grace_s_) cancels_at_ = closes_at_ + from_seconds(*grace_s_);
}

std::optional<std::uint64_t> Gate::admit(std::uint64_t most_tokens, Instant now) {
  if (closed(now)) return std::nullopt;
  if (!budget_.reserve(most_tokens)) {
    closed_ = true;
    return std::nullopt;
  }
  const std::uint64_t before = asked_.fetch_add(1, std::memory_order_relaxed);
  if (extent_.requests && before + 1 >= *extent_.requests) closed_ = true;
  if (extent_.requests && before >= *extent_.requests) return std::nullopt;
  in_flight_.fetch_add(1, std::memory_order_relaxed);
  return first_index_ + before;
}

void Gate::release(std::uint64_t most_tokens, const records::Request& request) {
  in_flight_.fetch_sub(1, std::memory_order_relaxed);
  budget_.settle(most_tokens, request);
  if (!is_hopeless(request)) return hopeless_in_a_row_.store(0, std::memory_order_relaxed);
  // A slow pace would take long to reach the count, so a first request that finds no server is enough.
  constexpr std::uint32_t enough = 16;
  const bool never_there = request.index == first_index_ && !request.http_status;
  if (++hopeless_in_a_row_ >= enough || never_there) halt("gave_up: " + request.error);
}

void Gate::halt(std::string reason) {
  const std::lock_guard lock(reason_mutex_);
  if (!halt_reason_) halt_reason_ = std::move(reason);
  closed_ = halted_ = true;
}

std::optional<std::string> Gate::halt_reason() const {
  const std::lock_guard lock(reason_mutex_);
  return halt_reason_;
}

std::uint64_t Gate::admitted() const {
  return extent_.requests ? std::min(asked_.load(), *extent_.requests) : asked_.load();
}

}  // namespace wattmark::load
