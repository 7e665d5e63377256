#include "mesh/stream_meter.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace wattmark::mesh {
namespace {

// What follows the first `key` of an event. A quote inside a string is escaped, so text cannot pass for a
// key.
std::string_view after_key(std::string_view event, std::string_view key) {
  const auto* found = static_cast<const char*>(::memmem(event.data(), event.size(), key.data(), key.size()));
  if (found == nullptr) return {};
  event.remove_prefix(found - event.data() + key.size());
  if (event.starts_with(' ')) event.remove_prefix(1);
  return event;
}

bool carries_text(std::string_view event) {
  using namespace std::string_view_literals;
  for (const auto key :
       {R"("content":)"sv, R"("text":)"sv, R"("reasoning_content":)"sv, R"("reasoning":)"sv}) {
    const std::string_view value = after_key(event, key);
    if (value.starts_with('"') && !value.starts_with(R"("")")) return true;
  }
  return after_key(event, R"("tool_calls":)").starts_with("[{");
}

}  // namespace

void StreamMeter::feed(std::string_view bytes, Instant arrived) {
  arrived_ = arrived;
  overflowed_ = overflowed_ || !events_.feed(bytes, *this);
  const std::size_t last_text = bytes.find_last_not_of("\r\n");
  if (last_text != std::string_view::npos) line_ends_ = 0;
  line_ends_ +=
      static_cast<int>(std::min<std::ptrdiff_t>(std::ranges::count(bytes.substr(last_text + 1), '\n'), 2));
  line_ends_ = std::min(line_ends_, 2);
}

void StreamMeter::on_event(std::string_view data, bool /*is_error*/) {
  if (carries_text(data)) {
    if (!first_at_) first_at_ = arrived_;
    last_at_ = arrived_;
    ++text_events_;
  }
  const std::string_view usage = after_key(data, R"("completion_tokens":)");
  if (std::int64_t tokens = 0; std::from_chars(usage.begin(), usage.end(), tokens).ec == std::errc()) {
    usage_tokens_ = tokens;
  }
}

std::optional<Duration> StreamMeter::time_per_token() const {
  const std::int64_t tokens = usage_tokens_.value_or(text_events_);
  if (overflowed_ || text_events_ < 2 || tokens < 2) return std::nullopt;
  return (last_at_ - *first_at_) / (tokens - 1);
}

void StreamMeter::reset() {
  *this = {};
}

}  // namespace wattmark::mesh
