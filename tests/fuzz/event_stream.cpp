// Server-sent events, and the router's timing of them.
#include "net/event_stream.hpp"

#include <fmt/core.h>

#include "base/replace.hpp"
#include "base/text.hpp"
#include "mesh/stream_meter.hpp"
#include "target.hpp"

namespace wattmark::fuzz {
namespace {

struct EventLog final : net::EventStream::Listener {
  std::string all, with_data;

  void on_event(std::string_view data, bool is_error) override {
    all += fmt::format("{}<{}>", is_error ? "error" : "", data);
    if (!trimmed(data).empty()) with_data += fmt::format("<{}>", trimmed(data));
  }
};

// The HTML standard's rules, followed line by line.
std::string events_by_the_standard(std::string_view bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  const std::string text = with_all_replaced(with_all_replaced(bytes, "\r\n", "\n"), "\r", "\n") + "\n\n";
  EventLog log;
  std::string data;
  for (const std::string_view line : split(text, '\n')) {
    if (line.empty()) log.on_event(std::exchange(data, {}), false);
    if (line == "data") data += '\n';
    if (line.starts_with("data:")) data.append(line.substr(line.starts_with("data: ") ? 6 : 5)) += '\n';
  }
  return log.with_data;
}

// Older llama.cpp's "error:" lines count as data here, a named event may be passed over, and a BOM may open
// any line.
bool is_standard_stream(std::string_view bytes) {
  return bytes.find("error") == std::string_view::npos && bytes.find("event") == std::string_view::npos &&
         bytes.find("\xEF\xBB\xBF", 1) == std::string_view::npos;
}

void fuzz_event_stream(std::string_view input) {
  std::optional<std::string> uncut;
  for (const Cuts cuts : {Cuts::none, Cuts::everywhere, Cuts::scattered}) {
    EventLog log;
    net::EventStream stream;
    mesh::StreamMeter meter;
    for_each_piece(input, cuts, [&](std::string_view piece) {
      require(stream.feed(piece, log), "a short stream passes no limit");
      meter.feed(piece, Instant());
    });
    stream.finish(log);
    const std::string seen =
        fmt::format("{} token {}, pace {}, usage {}, between {}", log.all, meter.first_token_at().has_value(),
                    meter.time_per_token().has_value(), meter.has_usage(), meter.is_between_events());
    if (uncut) {
      require_same(seen, *uncut, "cuts change nothing");
    } else if (is_standard_stream(input)) {
      require_same(log.with_data, events_by_the_standard(input), "the events are the standard's");
    }
    uncut = seen;
  }
}

const Registered event_stream_target("event_stream", fuzz_event_stream);

}  // namespace
}  // namespace wattmark::fuzz
