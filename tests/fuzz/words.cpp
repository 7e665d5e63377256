// Small parsers that have a writer or a sibling to be held against.
#include "base/replace.hpp"
#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "eval/shell_words.hpp"
#include "ingest/data_js.hpp"
#include "matrix/shell.hpp"
#include "net/url.hpp"
#include "target.hpp"
#include "telemetry/log_time.hpp"

namespace wattmark::fuzz {
namespace {

void fuzz_timestamp(std::string_view input) {
  using Form = telemetry::Stamp::Form;
  const auto time = parse_timestamp(input);
  if (time) {
    const auto again = parse_timestamp(exact_iso_utc(*time));
    // A zone can move a time out of the years that are read.
    const bool at_edge = exact_iso_utc(*time).starts_with("1699") || exact_iso_utc(*time).starts_with("2201");
    require(again == time || at_edge, "a time reads back from its text");
  }
  for (const auto order : {telemetry::DateOrder::day_first, telemetry::DateOrder::month_first})
    require(telemetry::parse_stamp(input, order, true).since_epoch >= -std::chrono::days(1),
            "no stamp wraps");
  const telemetry::Stamp stamp = telemetry::parse_stamp(input);
  if (time && (stamp.form == Form::local || stamp.form == Form::zoned)) {
    require_same(exact_iso_utc(WallTime(stamp.since_epoch)), exact_iso_utc(*time),
                 "logs and results read a time alike");
  }
}

void fuzz_shell_words(std::string_view input) {
  std::vector<std::string> words;
  for (const std::string_view word : split(input, '\0')) words.emplace_back(word);
  require(eval::shell_words(matrix::shell_command(words)) == words, "quoted words come back");
  const auto read = eval::shell_words(input);
  require(!read || eval::shell_words(matrix::shell_command(*read)) == read, "read words can be quoted again");
}

void fuzz_url(std::string_view input) {
  net::Url url;
  if (refusal_of([&] { url = net::parse_url(input); })) return;
  const std::string text = url.text();
  require(count_words(text) == 1 && printable(text, std::string::npos) == text, "a URL fits a request line");
  const net::Url again = net::parse_url(text);
  require(again.host == url.host && again.port == url.port && again.tls == url.tls && again.path == url.path,
          "a URL's text names the same place");
  require(again.credentials.empty() && again.query.empty(), "a URL's text has no password and no query");
}

void fuzz_data_js(std::string_view input) {
  json::object history;
  if (refusal_of([&] { history = ingest::parse_data_js(input, "data.js"); })) return;
  const json::object again =
      ingest::parse_data_js(std::string(ingest::data_js_prefix) + pretty_json(history), "");
  const auto text_of = [](const json::object& data) {
    return with_all_replaced(compact_json(data), "-0", "0");
  };
  require_same(text_of(again), text_of(history),
               "a history that is written again is the same, but for the sign of 0");
}

const Registered timestamp_target("timestamp", fuzz_timestamp);
const Registered shell_words_target("shell_words", fuzz_shell_words);
const Registered url_target("url", fuzz_url);
const Registered data_js_target("data_js", fuzz_data_js);

}  // namespace
}  // namespace wattmark::fuzz
