#include "base/timestamp.hpp"

#include <date/date.h>

#include <algorithm>
#include <sstream>

#include "base/text.hpp"

namespace wattmark {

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
  // The library takes any run of digits for the seconds, and overflows on a long one.
  const std::size_t last_field = plain.find(':', plain.find(':') + 1) + 1;
  if (last_field > 0 &&
      std::min(plain.find_first_not_of("0123456789", last_field), plain.size()) > last_field + 2)
    return std::nullopt;
  for (const char* format : {"%F %T", "%F %T %Ez", "%F %T %z", "%F %R", "%F"}) {
    std::istringstream stream(plain);
    WallTime time;
    if (date::from_stream(stream, format, time) && stream.peek() == EOF) return time;
  }
  return std::nullopt;
}

}  // namespace wattmark
