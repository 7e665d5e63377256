#include "net/server_reader.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace wattmark::net {
namespace {

constexpr RequestReader::Refusal body_too_large{413, "The request is too large."};
constexpr RequestReader::Refusal head_too_large{431, "The request's headers are too large."};
constexpr RequestReader::Refusal unclear_length{400, "The request's length is ambiguous."};

bool is_named(std::string_view name, std::string_view wanted) {
  return name.size() == wanted.size() && equal_ignoring_case(name, wanted);
}

}  // namespace

bool RequestReader::feed(std::string_view bytes) {
  const auto state = parser_->feed(bytes);
  if (state == HttpParser::State::malformed) {
    const bool overflowed = !seen_.head_end && seen_.head_bytes + kept_bytes() >= max_head_bytes;
    refuse(overflowed ? head_too_large : Refusal{400, "The request is not HTTP."});
  }
  return state == HttpParser::State::done && !refusal_;
}

void RequestReader::next() {
  seen_ = {};
  parser_->next();
}

void RequestReader::refuse(const Refusal& refusal) {
  if (!refusal_) refusal_ = refusal;
}

void RequestReader::on_request_line(std::string_view method, std::string_view target) {
  request_.method = method;
  request_.target = target;
  request_.headers.clear();
  seen_.head_bytes = method.size() + target.size();
}

void RequestReader::on_header(std::string_view name, std::string_view value) {
  seen_.head_bytes += name.size() + value.size() + std::string_view(": \r\n").size();
  if (seen_.head_bytes > max_head_bytes) return refuse(head_too_large);
  request_.headers.push_back({std::string(name), std::string(value)});
  if (is_named(name, "Content-Length")) {
    const auto length = parse_integer(value);
    if (!length || *length < 0 || seen_.length) return refuse(unclear_length);
    seen_.length = *length;
  } else if (is_named(name, "Transfer-Encoding")) {
    if (!is_named(value, "chunked") || std::exchange(seen_.chunked, true)) refuse(unclear_length);
  } else if (is_named(name, "Host")) {
    if (std::exchange(seen_.host, true)) refuse({400, "The request names two hosts."});
  } else if (is_named(name, "Expect")) {
    seen_.expectation = true;
  }
}

void RequestReader::on_head_end(int version) {
  seen_.head_end = true;
  seen_.version = version;
  if (seen_.chunked && (seen_.length || !takes_chunks())) refuse(unclear_length);
  if (!seen_.length || refusal_) return;
  if (*seen_.length > max_body_bytes_) return refuse(body_too_large);
  constexpr std::size_t most_on_trust = std::size_t{1} << 20;
  request_.body.reserve(std::min(*seen_.length, most_on_trust));
}

void RequestReader::on_body(std::string_view piece) {
  if (request_.body.size() + piece.size() > max_body_bytes_) refuse(body_too_large);
  if (!refusal_) request_.body += piece;
}

}  // namespace wattmark::net
