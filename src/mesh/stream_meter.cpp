#include "mesh/stream_meter.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

namespace wattmark::mesh {
namespace {

using namespace std::string_view_literals;

// A quote inside a string is escaped, so text cannot pass for one of these.
constexpr std::array text_keys{R"("content":)"sv,      R"("text":)"sv,       R"("reasoning_content":)"sv,
                               R"("reasoning":)"sv,    R"("tool_calls":)"sv, R"("refusal":)"sv,
                               R"("function_call":)"sv};

// What follows `key`, if it stands at `at`.
std::string_view value_at(std::string_view event, std::size_t at, std::string_view key) {
  if (at >= event.size() || event.size() - at <= key.size()) return {};
  if (std::memcmp(event.data() + at, key.data(), key.size()) != 0) return {};
  event.remove_prefix(at + key.size());
  if (event.front() == ' ') event.remove_prefix(1);
  return event;
}

bool holds_text(std::string_view value) {
  if (value.starts_with('"')) return value.size() == 1 || value[1] != '"';
  return value.starts_with("[{") || value.starts_with(R"({")");
}

// Searching from the underscore meets far fewer false starts than from the quote.
std::string_view completion_tokens(std::string_view event) {
  constexpr std::string_view key = R"("completion_tokens":)", ending = key.substr(key.find('_'));
  for (std::size_t at = event.find(ending); at != std::string_view::npos; at = event.find(ending, at + 1)) {
    const std::string_view value = value_at(event, at + ending.size() - key.size(), key);
    if (!value.empty()) return value;
  }
  return {};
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

bool StreamMeter::carries_text(std::string_view event) {
  // Events repeat their frame, so the text is mostly where it was last time.
  if (holds_text(value_at(event, text_at_, text_keys[text_key_]))) return true;
  for (std::size_t key = 0; key < text_keys.size(); ++key) {
    const std::size_t at = event.find(text_keys[key]);
    if (!holds_text(value_at(event, at, text_keys[key]))) continue;
    text_at_ = at;
    text_key_ = key;
    return true;
  }
  return false;
}

void StreamMeter::on_event(std::string_view data, bool /*is_error*/) {
  if (carries_text(data)) {
    if (!first_at_) first_at_ = arrived_;
    last_at_ = arrived_;
    ++text_events_;
  }
  const std::string_view usage = completion_tokens(data);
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
