#include "base/timestamp.hpp"

#include <date/date.h>

#include <algorithm>
#include <sstream>

#include "base/text.hpp"

namespace wattmark {
namespace {

// "+2", "-05", "+0530" or "+05:30". The library overflows on a zone that it cannot read.
std::optional<Duration> offset_of_zone(std::string_view zone) {
  const std::string_view hours = zone.substr(1, std::min<std::size_t>(zone.find(':'), 3) - 1);
  std::string_view minutes = zone.substr(1 + hours.size());
  if (minutes.size() == 3 && minutes.starts_with(':')) minutes.remove_prefix(1);
  if (minutes.empty()) minutes = "00";
  const auto h = parse_integer(hours), m = parse_integer(minutes);
  if (!h || !m || minutes.size() != 2 || *h > 23 || *m > 59) return std::nullopt;
  const Duration offset = std::chrono::minutes(*h * 60 + *m);
  return zone.starts_with('-') ? -offset : offset;
}

}  // namespace

std::string exact_iso_utc(WallTime time) {
  std::string text = date::format("%FT%T", time);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text + "Z";
}

std::optional<WallTime> parse_timestamp(std::string_view text) {
  std::string plain = lowered(trimmed(text));
  std::replace(plain.begin(), plain.end(), '/', '-');
  std::replace(plain.begin(), plain.end(), 't', ' ');
  if (plain.ends_with('z')) plain.pop_back();
  // Nanoseconds since 1970 overflow outside these years.
  const auto year = parse_integer(std::string_view(plain).substr(0, 4));
  if (!year || *year < 1700 || *year > 2200) return std::nullopt;
  std::optional<Duration> offset = Duration(0);
  if (const std::size_t sign = plain.find_first_of("+-", plain.find(':')); sign != std::string::npos) {
    if (plain.find_first_of("+-", sign + 1) != std::string::npos) return std::nullopt;
    offset = offset_of_zone(std::string_view(plain).substr(sign));
    if (!offset) return std::nullopt;
    plain.resize(plain.find_last_not_of(' ', sign - 1) + 1);
  }
  // The library takes any run of digits for the seconds, and overflows on a long one.
  const std::size_t last_field = plain.find(':', plain.find(':') + 1) + 1;
  if (last_field > 0 &&
      std::min(plain.find_first_not_of("0123456789", last_field), plain.size()) > last_field + 2)
    return std::nullopt;
  for (const char* format : {"%F %T", "%F %R", "%F"}) {
    std::istringstream stream(plain);
    WallTime time;
    if (date::from_stream(stream, format, time) && stream.peek() == EOF) return time - *offset;
  }
  return std::nullopt;
}

}  // namespace wattmark
