// A server's reply as `load` reads it: HTTP framing, events and their chunks.
#include <fmt/core.h>

#include "base/text.hpp"
#include "load/reply_reader.hpp"
#include "target.hpp"

namespace wattmark::fuzz {
namespace {

std::string count_text(std::optional<std::uint32_t> count) {
  return count ? std::to_string(*count) : "none";
}

std::string chunk_text(const std::optional<load::Chunk>& chunk) {
  if (!chunk) return "no chunk";
  return fmt::format("<{}> <{}> {} <{}> <{}> {} <{}>", chunk->text, chunk->reasoning, chunk->calls_tool,
                     chunk->tool_arguments, chunk->finish_reason, chunk->usage.has_value(),
                     chunk->error.value_or("no error"));
}

void check_record(const records::Request& record) {
  require((record.outcome == records::Outcome::failed) == !record.cause.empty(),
          "only a failure has a cause");
  if (record.outcome != records::Outcome::completed) return;
  require(record.http_status == 200 && !record.chunks.empty() && record.output_tokens > 0U,
          "a completed request has HTTP 200, a chunk and a token");
}

// The server closes after the last byte. Empty if its HTTP is bad or its head incomplete: how soon that
// shows, and so the cause, depends on how the bytes arrive.
std::optional<std::string> read_reply(std::string_view bytes, Cuts cuts, bool well_framed = false) {
  load::Observations seen;
  load::ReplyReader reader(seen);
  reader.begin({}, true);
  Duration now{};
  for_each_piece(bytes, cuts, [&](std::string_view piece) {
    now += Duration(1);
    if (!reader.settled()) reader.feed(piece, {now, now, now});
  });
  const bool ends_by_close = !reader.settled();
  if (ends_by_close) reader.end_of_input(true, "it closed", now);
  require(reader.settled(), "every reply has an outcome");
  const records::Request& record = reader.record();
  check_record(record);
  // A server's own message may start with the same words.
  const bool bad_http = !well_framed && record.error.starts_with("the reply is not HTTP");
  if (bad_http || (ends_by_close && !record.http_status)) return std::nullopt;
  return fmt::format("{} <{}> <{}> {} chunks <{}> <{}> tokens {} {} {}", record.cause, record.error,
                     record.finish_reason, record.chunks.size(), reader.answer(), reader.other_text(),
                     count_text(record.input_tokens), count_text(record.output_tokens),
                     count_text(record.cached_tokens));
}

// The input is all that the server sent.
void fuzz_http_reply(std::string_view input) {
  const auto uncut = read_reply(input, Cuts::none);
  for (const Cuts cuts : {Cuts::everywhere, Cuts::scattered}) {
    const auto cut = read_reply(input, cuts);
    if (cut && uncut) require_same(*cut, *uncut, "cuts change nothing");
  }
}

// The input is the body of a reply with status 200.
void fuzz_reply_body(std::string_view input) {
  const auto read_framed = [](const std::string& rest, Cuts cuts) {
    return read_reply("HTTP/1.1 200 OK\r\n" + rest, cuts, true).value();
  };
  const std::string until_close = read_framed("\r\n" + std::string(input), Cuts::none);
  require_same(read_framed(fmt::format("Content-Length: {}\r\n\r\n{}", input.size(), input), Cuts::scattered),
               until_close, "a stated length changes nothing");
  std::string chunked = "Transfer-Encoding: chunked\r\n\r\n";
  for_each_piece(input, Cuts::scattered, [&](std::string_view piece) {
    chunked += fmt::format("{:x}\r\n{}\r\n", piece.size(), piece);
  });
  require_same(read_framed(chunked + "0\r\n\r\n", Cuts::everywhere), until_close,
               "chunked framing changes nothing");

  load::StreamedChunks shortcut;
  for (std::string_view line : split(input, '\n')) {
    if (line.starts_with("data: ")) line.remove_prefix(6);
    const std::string quick = chunk_text(shortcut.parse(line));
    require_same(quick, chunk_text(load::parse_chunk(line)), "comparing bytes gives what parsing does");
  }
}

const Registered http_reply_target("http_reply", fuzz_http_reply);
const Registered reply_body_target("reply_body", fuzz_reply_body);

}  // namespace
}  // namespace wattmark::fuzz
