#include "records/request.hpp"

#include <array>

namespace wattmark::records {
namespace {

bool answered(const Request& request, std::size_t least_chunks = 1) {
  return request.outcome == Outcome::completed && request.chunks.size() >= least_chunks;
}

}  // namespace

std::string_view name_of(Outcome outcome) {
  return std::array{"completed", "failed", "unfinished"}[static_cast<std::size_t>(outcome)];
}

std::string_view name_of(TokenSource source) {
  return std::array{"server", "tokenizer", "estimate"}[static_cast<std::size_t>(source)];
}

std::optional<double> ttft_ms(const Request& request) {
  if (!answered(request)) return std::nullopt;
  return to_ms(request.chunks.front() - request.sent);
}

std::optional<double> e2e_ms(const Request& request) {
  if (!answered(request)) return std::nullopt;
  return to_ms(request.chunks.back() - request.sent);
}

std::optional<double> tpot_ms(const Request& request) {
  if (!answered(request, 2) || request.output_tokens < 2U) return std::nullopt;
  // A reply that arrived all at once shows nothing of the pace of decoding.
  if (request.chunks.back() == request.chunks.front()) return std::nullopt;
  return to_ms(request.chunks.back() - request.chunks.front()) / (*request.output_tokens - 1);
}

std::optional<double> second_token_ms(const Request& request) {
  if (!answered(request, 2)) return std::nullopt;
  return to_ms(request.chunks[1] - request.chunks[0]);
}

std::optional<double> first_answer_ms(const Request& request) {
  if (!answered(request) || !request.first_answer) return std::nullopt;
  return to_ms(*request.first_answer - request.sent);
}

std::optional<double> ttft_from_due_ms(const Request& request) {
  if (!answered(request)) return std::nullopt;
  return to_ms(request.chunks.front() - request.due);
}

std::optional<double> e2e_from_due_ms(const Request& request) {
  if (!answered(request)) return std::nullopt;
  return to_ms(request.chunks.back() - request.due);
}

}  // namespace wattmark::records
