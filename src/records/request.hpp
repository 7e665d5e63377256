#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"

namespace wattmark::records {

// An unfinished request was cancelled by the end of the run: it neither failed nor completed.
enum class Outcome : std::uint8_t { completed, failed, unfinished };

// Where a request's token counts came from. Only `server` is exact.
enum class TokenSource : std::uint8_t { server, tokenizer, estimate };

std::string_view name_of(Outcome outcome);
std::string_view name_of(TokenSource source);

// All that is known of one request. Times count from the start of its point.
struct Request {
  std::uint64_t index = 0;         // Unique within the point, in order of sending.
  std::uint64_t conversation = 0;  // The play that it belongs to; sub-agents share their parent's.
  std::uint32_t agent = 0;         // 0 for the root of a conversation, else a sub-agent's number.
  std::uint32_t turn = 0;
  bool warm_up = false;

  Duration due{};    // When the plan wanted it sent.
  Duration sent{};   // When sending began, including any new connection.
  Duration ended{};  // When the reply ended, failed or was cancelled.
  // Arrival of each chunk with text, reasoning or a tool call. A whole reply is one chunk.
  std::vector<Duration> chunks;
  std::optional<Duration> first_answer;  // The first chunk that was not reasoning.

  Outcome outcome = Outcome::completed;
  std::optional<int> http_status;
  std::string cause;  // Of a failure: a stable name such as "timeout" or "http_500".
  std::string error;  // Of a failure: the message.
  std::string finish_reason;

  std::optional<std::uint32_t> asked_input_tokens, asked_output_tokens;
  std::uint32_t planned_cached_tokens = 0;  // Leading input that the workload meant to repeat.
  std::optional<std::uint32_t> input_tokens, output_tokens, cached_tokens;
  TokenSource token_source = TokenSource::server;

  Duration send_lag{};              // From when it could have gone to when it went.
  Duration read_lag{};              // The longest that any of its bytes may have waited to be read.
  std::uint32_t merged_chunks = 0;  // Read together with a later chunk, whose arrival time they carry.
  Duration stamp_error{};           // The most by which the client's lateness can have moved such a time.
  bool new_connection = false;
};

// The one home of the per-request formulas. Each is empty unless the request completed and has it.
std::optional<double> ttft_ms(const Request& request);
std::optional<double> e2e_ms(const Request& request);
std::optional<double> tpot_ms(const Request& request);  // Needs two tokens in at least two chunks.
std::optional<double> second_token_ms(const Request& request);
std::optional<double> first_answer_ms(const Request& request);
// Counted from the due time: a late send is delay the user would have felt.
std::optional<double> ttft_from_due_ms(const Request& request);
std::optional<double> e2e_from_due_ms(const Request& request);

}  // namespace wattmark::records
