#include "net/event_stream.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace wattmark::net {
namespace {

std::size_t first_cr_or_lf(std::string_view bytes) {
  const auto* end = std::ranges::find_if(bytes, [](char c) { return c == '\r' || c == '\n'; });
  return end == bytes.end() ? std::string_view::npos : static_cast<std::size_t>(end - bytes.begin());
}

// Hands on the leading events that are one whole line of data each, as nearly all are. Returns the rest.
std::string_view after_plain_events(std::string_view bytes, EventStream::Listener& listener) {
  constexpr std::string_view field = "data: ";
  while (bytes.size() > field.size() && std::memcmp(bytes.data(), field.data(), field.size()) == 0) {
    const std::size_t end = bytes.find('\n');
    if (end > max_event_bytes || end + 1 == bytes.size() || bytes[end + 1] != '\n') break;
    if (end > field.size()) listener.on_event({bytes.data() + field.size(), end - field.size()}, false);
    bytes.remove_prefix(end + 2);
  }
  return bytes;
}

}  // namespace

bool EventStream::feed(std::string_view bytes, Listener& listener) {
  // A line ends in LF, CR or both. Engines send LF, which alone is quicker to find.
  const bool has_cr = bytes.find('\r') != std::string_view::npos;
  while (!bytes.empty()) {
    if (std::exchange(after_cr_, false) && bytes.starts_with('\n')) {
      bytes.remove_prefix(1);
      continue;
    }
    const bool between_events = !in_event_ && !in_line_;
    if (between_events && !has_cr) bytes = after_plain_events(bytes, listener);
    if (bytes.empty()) break;
    const std::size_t end = has_cr ? first_cr_or_lf(bytes) : bytes.find('\n');
    const std::string_view line = bytes.substr(0, end);
    if (line.size() + (between_events ? 0 : line_.size() + data_.size()) > max_event_bytes) return false;
    if (end == std::string_view::npos) {
      line_ += line;
      in_line_ = true;
      break;
    }
    after_cr_ = bytes[end] == '\r';
    bytes.remove_prefix(end + 1);
    take_line(in_line_ ? line_.append(line) : line, listener);
    line_.clear();
    in_line_ = false;
  }
  return true;
}

void EventStream::take_line(std::string_view line, Listener& listener) {
  if (line.empty()) {
    // An event with a type of its own, such as a ping that gives the time, need not be the API's.
    const bool is_aside = is_named_ && data_.find_first_of("{[") == std::string::npos;
    if (is_error_ || (!data_.empty() && !is_aside)) listener.on_event(data_, is_error_);
    data_.clear();
    in_event_ = is_error_ = is_named_ = false;
    return;
  }
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  const std::string_view field = line.substr(0, line.find(':'));
  std::string_view value = line.substr(std::min(field.size() + 1, line.size()));
  if (value.starts_with(' ')) value.remove_prefix(1);

  if (field == "event") {
    is_named_ = !value.empty() && value != "message";
    in_event_ = true;
  }
  if (field == "error" || (field == "event" && value == "error")) is_error_ = in_event_ = true;
  if (field == "data" || field == "error") {
    if (!data_.empty()) data_ += '\n';
    data_ += value;
    in_event_ = true;
  }
}

void EventStream::finish(Listener& listener) {
  if (in_line_) take_line(line_, listener);
  take_line({}, listener);
  reset();
}

void EventStream::reset() {
  in_event_ = in_line_ = is_error_ = is_named_ = after_cr_ = false;
  for (std::string* buffer : {&line_, &data_}) {
    constexpr std::size_t worth_keeping = 4096;
    buffer->clear();
    if (buffer->capacity() > worth_keeping) buffer->shrink_to_fit();
  }
}

}  // namespace wattmark::net
