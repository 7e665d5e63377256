#include "load/reply_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/text.hpp"
#include "load/causes.hpp"
#include "net/error_message.hpp"

namespace wattmark::load {
namespace {

bool speaks_of_overflow(const std::string& message) {
  const std::string text = lowered(message);
  const auto phrases = {"context length",     "context size",          "context window",
                        "context_length",     "maximum model length",  "max_model_len",
                        "prompt is too long", "maximum allowed length"};
  return std::ranges::any_of(phrases,
                             [&](const char* phrase) { return text.find(phrase) != std::string::npos; });
}

}  // namespace

Observations& Observations::operator+=(const Observations& other) {
  first_chunks += other.first_chunks;
  later_chunks += other.later_chunks;
  merged_chunks += other.merged_chunks;
  first_chunk_waits += other.first_chunk_waits;
  chunk_gaps += other.chunk_gaps;
  whole_replies += other.whole_replies;
  connections += other.connections;
  resent += other.resent;
  usage_tokens += other.usage_tokens;
  recounted_tokens += other.recounted_tokens;
  simulated = simulated || other.simulated;
  return *this;
}

ReplyReader::ReplyReader(Observations& seen) : parser_(net::HttpParser::for_responses(*this)), seen_(seen) {}

void ReplyReader::begin(records::Request record, bool keep_text) {
  record_ = std::move(record);
  // One allocation for the whole reply, in all but the longest.
  constexpr std::uint32_t most_reserved = 16384;
  if (record_.asked_output_tokens)
    record_.chunks.reserve(std::min(*record_.asked_output_tokens, most_reserved));
  parser_->drop_kept_bytes();
  parser_->next();
  events_.reset();
  arrival_ = {.at = record_.sent};
  last_chunk_ = record_.sent;
  estimated_tokens_ = 0;
  form_ = Form::unknown;
  keep_text_ = keep_text;
  got_bytes_ = settled_ = message_ended_ = llama_server_ = held_choice_ = false;
  usage_ = {};
  retry_after_ = {};
  for (std::string* text : {&body_, &answer_, &other_text_}) text->clear();
}

void ReplyReader::feed(std::string_view bytes, const Arrival& arrival) {
  got_bytes_ = true;
  // One read of the socket can come in several parts, all with one stamp.
  if (arrival.at > arrival_.at) arrival_ = {arrival.at, std::max(arrival.quiet, arrival_.at), arrival.read};
  const auto state = parser_->feed(bytes);
  if (state == net::HttpParser::State::done) {
    end_message();
  } else if (state == net::HttpParser::State::malformed) {
    fail(cause::malformed, "the reply is not HTTP: " + parser_->error(), arrival_.at);
  }
}

void ReplyReader::on_header(std::string_view name, std::string_view value) {
  if (equal_ignoring_case(name, "X-Wattmark-Simulated")) {
    seen_.simulated = true;
  } else if (equal_ignoring_case(name, "Server")) {
    llama_server_ = value == "llama.cpp";
  } else if (record_.http_status == 429 && equal_ignoring_case(name, "Retry-After")) {
    constexpr double longest_s = 60;
    if (const auto seconds = parse_double(value))
      retry_after_ = from_seconds(std::clamp(*seconds, 0.0, longest_s));
  }
}

void ReplyReader::on_body(std::string_view piece) {
  if (settled_) return;
  if (form_ == Form::unknown) {
    // The body shows its form more reliably than Content-Type does.
    const auto first = piece.find_first_not_of(" \t\r\n");
    if (first == std::string_view::npos) return;
    piece.remove_prefix(first);  // As it would have been, had it come in a piece of its own.
    form_ = record_.http_status != 200 || piece.front() == '{' ? Form::whole : Form::events;
  }
  if (form_ == Form::events) {
    if (!events_.feed(piece, *this)) fail(cause::too_large, "an event or a line is over 1 MiB", arrival_.at);
  } else if (body_.size() + piece.size() <= max_reply_text_bytes) {
    body_ += piece;
  } else {
    if (record_.http_status != 200) fail_with_status();
    fail(cause::too_large, "the reply is over 16 MiB", arrival_.at);
  }
}

void ReplyReader::on_event(std::string_view data, bool is_error) {
  if (settled_) return;
  if (is_error) return fail(cause::stream_error, net::error_message(data), arrival_.at);
  if (last_chunk_ == arrival_.at && !record_.chunks.empty()) {
    // The chunk before has this event's stamp, and may have come at any time since the socket was quiet.
    record_.stamp_error = std::max(record_.stamp_error, arrival_.at - arrival_.quiet);
  }
  if (!data.starts_with('{') && trimmed(data) == "[DONE]") return complete();
  if (const auto& chunk = chunks_.parse(data)) return take(*chunk);
  if (!trimmed(data).empty())
    fail(cause::malformed, "an event is not a JSON object: " + std::string(data), arrival_.at);
}

void ReplyReader::take(const Chunk& chunk) {
  if (chunk.error) return fail(cause::stream_error, std::string(*chunk.error), arrival_.at);
  if (chunk.usage) usage_ = *chunk.usage;
  if (chunk.has_output()) take_output(chunk);
  if (chunk.finish_reason.empty() || settled_) return;
  record_.finish_reason = printable(chunk.finish_reason, 40);
  if (chunk.finish_reason == "error" || chunk.finish_reason == "abort") {
    fail(cause::stream_error, "the server ended the reply with '" + record_.finish_reason + "'", arrival_.at);
  }
}

void ReplyReader::take_output(const Chunk& chunk) {
  auto& chunks = record_.chunks;
  if (chunks.empty()) {
    ++seen_.first_chunks;
    seen_.first_chunk_waits += arrival_.at - last_chunk_;
  } else {
    ++seen_.later_chunks;
    seen_.chunk_gaps += arrival_.at - last_chunk_;
    if (last_chunk_ == arrival_.at) {
      ++record_.merged_chunks;
      ++seen_.merged_chunks;
      record_.read_lag = std::max(record_.read_lag, arrival_.read - arrival_.quiet);
    }
  }
  chunks.push_back(last_chunk_ = arrival_.at);
  seen_.last_chunk_at = std::max(seen_.last_chunk_at, arrival_.at);
  record_.read_lag = std::max(record_.read_lag, arrival_.read - arrival_.at);
  if (!record_.first_answer && (!chunk.text.empty() || chunk.calls_tool)) record_.first_answer = arrival_.at;

  std::size_t words = count_words(chunk.text);
  if (!chunk.reasoning.empty() || chunk.calls_tool)
    words += count_words(chunk.reasoning) + count_words(chunk.tool_arguments);
  estimated_tokens_ += std::max<std::size_t>(words, 1);
  if (keep_text_) {
    answer_ += chunk.text;
    other_text_.append(chunk.reasoning).append(chunk.tool_arguments);
    if (answer_.size() + other_text_.size() > max_reply_text_bytes)
      fail(cause::too_large, "the reply is over 16 MiB", arrival_.at);
  }
  if (chunks.size() > max_chunks_past_cap &&
      (!record_.asked_output_tokens || chunks.size() - max_chunks_past_cap > *record_.asked_output_tokens)) {
    fail(cause::too_large, fmt::format("the reply had not ended after {} chunks", chunks.size()),
         arrival_.at);
  }
}

void ReplyReader::end_message() {
  message_ended_ = true;
  if (settled_) return;
  if (record_.http_status != 200) return fail_with_status();
  if (form_ == Form::whole) {
    const auto chunk = parse_chunk(body_);
    if (!chunk) return fail(cause::malformed, "the reply is not a JSON object: " + body_, arrival_.at);
    held_choice_ = chunk->has_choice;
    take(*chunk);
    if (!settled_ && chunk->has_output()) ++seen_.whole_replies;
    return complete();
  }
  events_.finish(*this);
  if (!record_.finish_reason.empty() || record_.chunks.empty()) return complete();
  fail(cause::cut_off, "the stream ended with no finish reason and no [DONE]", arrival_.at);
}

void ReplyReader::end_of_input(bool orderly, const std::string& how, Duration at) {
  if (orderly && parser_->finish() == net::HttpParser::State::done) return end_message();
  if (settled_) return;
  if (record_.http_status && record_.http_status != 200) return fail_with_status();
  if (form_ == Form::events && !record_.finish_reason.empty()) return complete();
  fail(cause::cut_off, how + (got_bytes_ ? " before the reply ended" : " without a reply"), at);
}

void ReplyReader::fail_with_status() {
  const int status = *record_.http_status;
  const std::string message = net::error_message(body_);
  std::string name = fmt::format("http_{}", status);
  if (status == 429) {
    name = cause::throttled;
  } else if (status != 401 && speaks_of_overflow(message)) {
    name = cause::context_overflow;
  }
  fail(name, fmt::format("HTTP {}{}{}", status, message.empty() ? "" : ": ", message), arrival_.at);
}

void ReplyReader::complete() {
  if (record_.chunks.empty())
    fail(cause::no_output, "the reply held no text, reasoning or tool call", arrival_.at);
  if (!settled_) settle(records::Outcome::completed, arrival_.at);
}

void ReplyReader::fail(std::string_view cause, std::string message, Duration at) {
  if (settled_) return;
  record_.cause =
      cause == cause::stream_error && speaks_of_overflow(message) ? cause::context_overflow : cause;
  record_.error = std::move(message);
  settle(records::Outcome::failed, at);
}

void ReplyReader::cancel(Duration at) {
  if (!settled_) settle(records::Outcome::unfinished, at);
}

void ReplyReader::settle(records::Outcome outcome, Duration at) {
  settled_ = true;
  record_.outcome = outcome;
  record_.ended = std::max(at, last_chunk_);
  if (body_.capacity() > net::max_event_bytes) std::string().swap(body_);
  if (record_.chunks.empty()) return;

  // A count of 0 beside real output is a server that does not count.
  const bool input_counted = usage_.input_tokens > 0U, output_counted = usage_.output_tokens > 0U;
  const auto estimate = std::min<std::uint64_t>(estimated_tokens_, std::numeric_limits<std::uint32_t>::max());
  record_.input_tokens = input_counted ? usage_.input_tokens : record_.asked_input_tokens;
  record_.output_tokens = output_counted ? *usage_.output_tokens : static_cast<std::uint32_t>(estimate);
  record_.cached_tokens = usage_.cached_tokens;
  record_.token_source =
      input_counted && output_counted ? records::TokenSource::server : records::TokenSource::estimate;
}

bool ReplyReader::connection_reusable() const {
  // llama-server promises keep-alive, yet closes after every stream.
  return parser_->keep_alive() && parser_->kept_bytes() == 0 && !(llama_server_ && form_ == Form::events);
}

}  // namespace wattmark::load
