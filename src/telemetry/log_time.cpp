#include "telemetry/log_time.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <filesystem>

#include "base/text.hpp"

namespace wattmark::telemetry {
namespace {

constexpr std::int64_t nanos_per_second = 1'000'000'000;
// In the year 2198. Differences of stamps and offsets then cannot overflow.
constexpr std::int64_t last_unix_second = 7'200'000'000;

class StampCursor {
 public:
  explicit StampCursor(std::string_view text) : at_(text.data()), end_(text.data() + text.size()) {}

  bool done() const { return at_ == end_; }
  char peek() const { return done() ? '\0' : *at_; }
  std::string_view rest() const { return {at_, end_}; }
  bool take(char c) {
    if (done() || *at_ != c) return false;
    ++at_;
    return true;
  }
  bool take_word(std::string_view word) {
    if (!equal_ignoring_case(rest().substr(0, word.size()), word)) return false;
    at_ += word.size();
    return true;
  }
  // "Mar" or "March" is 3; 0 if no month's name follows.
  unsigned month_name() {
    constexpr std::array<std::string_view, 12> names{"january",   "february", "march",    "april",
                                                     "may",       "june",     "july",     "august",
                                                     "september", "october",  "november", "december"};
    for (unsigned month = 0; month < names.size(); ++month) {
      if (take_word(names[month]) || take_word(names[month].substr(0, 3))) return month + 1;
    }
    return 0;
  }
  // Returns how many digits it read.
  int digits(std::uint64_t& value, int most) {
    int count = 0;
    for (value = 0; count < most && at_digit(); ++count)
      value = value * 10 + static_cast<unsigned>(*at_++ - '0');
    return count;
  }
  // In billionths; 0 if none follows.
  std::int64_t fraction() {
    if (!take('.') && !take(',')) return 0;
    std::uint64_t value = 0;
    for (int count = digits(value, 9); count < 9; ++count) value *= 10;
    while (at_digit()) ++at_;
    return static_cast<std::int64_t>(value);
  }

 private:
  bool at_digit() const { return at_ != end_ && *at_ >= '0' && *at_ <= '9'; }

  const char* at_;
  const char* end_;
};

Stamp number_stamp(std::uint64_t whole, std::int64_t billionths, bool in_ms) {
  std::int64_t per_second = in_ms || whole > 1'000'000'000'000 ? 1000 : 1;
  if (whole > 1'000'000'000'000'000) per_second = 1'000'000;
  if (whole > 1'000'000'000'000'000'000) per_second = nanos_per_second;
  if (whole > static_cast<std::uint64_t>(last_unix_second * per_second)) return {};
  return {
      Duration(static_cast<std::int64_t>(whole) * (nanos_per_second / per_second) + billionths / per_second),
      Stamp::Form::number};
}

std::optional<Duration> take_time_of_day(StampCursor& cursor) {
  std::uint64_t hours = 0, minutes = 0, seconds = 0;
  if (cursor.digits(hours, 2) == 0 || !cursor.take(':') || cursor.digits(minutes, 2) != 2 ||
      !cursor.take(':') || cursor.digits(seconds, 2) != 2 || hours > 23 || minutes > 59 || seconds > 60) {
    return std::nullopt;
  }
  const Duration fraction(cursor.fraction());
  if (!cursor.done()) {
    cursor.take(' ');
    if (cursor.take_word("am")) hours %= 12;
    if (cursor.take_word("pm")) hours = hours % 12 + 12;
    cursor.take(' ');
  }
  return std::chrono::seconds(hours * 3600 + minutes * 60 + seconds) + fraction;
}

// "Z", "UTC", "+08", "+0800", "+08:00" or "UTC+8", and nothing after it.
std::optional<Duration> zone_offset(std::string_view text) {
  StampCursor cursor(text);
  if ((cursor.take_word("z") || cursor.take_word("utc") || cursor.take_word("gmt")) && cursor.done()) {
    return Duration(0);
  }
  const bool west = cursor.take('-');
  std::uint64_t hours = 0, minutes = 0;
  if ((!west && !cursor.take('+')) || cursor.digits(hours, 2) == 0) return std::nullopt;
  if ((cursor.take(':') || !cursor.done()) && cursor.digits(minutes, 2) != 2) return std::nullopt;
  if (!cursor.done() || hours > 18 || minutes > 59) return std::nullopt;
  const Duration offset = std::chrono::minutes(hours * 60 + minutes);
  return west ? -offset : offset;
}

std::optional<Duration> start_of_day(std::uint64_t year, std::uint64_t month, std::uint64_t day) {
  const std::chrono::year_month_day date(std::chrono::year(static_cast<int>(year)),
                                         std::chrono::month(static_cast<unsigned>(month)),
                                         std::chrono::day(static_cast<unsigned>(day)));
  if (year < 1970 || year > 2197 || !date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch();
}

// "25 Mar 2026", "March 25, 2026", or a spreadsheet's "25-Mar-26".
std::optional<Duration> take_worded_date(StampCursor& cursor) {
  const auto take_gap = [&] {
    cursor.take(',');
    return cursor.take(' ') || cursor.take('-') || cursor.take('/');
  };
  std::uint64_t day = 0, year = 0;
  const bool day_first = cursor.digits(day, 2) > 0;
  if (day_first && !take_gap()) return std::nullopt;
  const unsigned month = cursor.month_name();
  if (month == 0 || !take_gap() || (!day_first && (cursor.digits(day, 2) == 0 || !take_gap())))
    return std::nullopt;
  if (cursor.digits(year, 4) == 2) year += 2000;
  return start_of_day(year, month, day);
}

std::optional<Duration> take_date(StampCursor& cursor, DateOrder order) {
  std::uint64_t year = 0, month = 0, day = 0;
  const bool year_first = cursor.digits(year, 4) == 4;
  const char mark = cursor.peek();
  if ((mark != '/' && mark != '-' && mark != '.') || !cursor.take(mark) || cursor.digits(month, 2) == 0 ||
      !cursor.take(mark) || cursor.digits(day, year_first ? 2 : 4) == 0) {
    return std::nullopt;
  }
  if (!year_first) {
    // Only countries that put the day first write dates with dots.
    if (order == DateOrder::unknown && mark != '.') return std::nullopt;
    std::swap(year, day);
    if (order == DateOrder::month_first) std::swap(month, day);
  }
  return start_of_day(year, month, day);
}

Duration libc_offset_at(std::time_t second) {
  std::tm parts{};
  ::localtime_r(&second, &parts);
  return std::chrono::seconds(parts.tm_gmtoff);
}

}  // namespace

Stamp parse_stamp(std::string_view text, DateOrder order, bool in_ms) {
  StampCursor cursor(text);
  std::uint64_t whole = 0;
  const bool starts_with_digit = cursor.digits(whole, 19) > 0;
  if (cursor.peek() == ':') {
    cursor = StampCursor(text);
    const auto time = take_time_of_day(cursor);
    return time && cursor.done() ? Stamp{*time, Stamp::Form::time_of_day} : Stamp{};
  }
  const std::int64_t billionths = cursor.fraction();
  if (starts_with_digit && cursor.done()) return number_stamp(whole, billionths, in_ms);

  cursor = StampCursor(text);
  auto date = starts_with_digit ? take_date(cursor, order) : std::nullopt;
  if (!date) {
    cursor = StampCursor(text);
    date = take_worded_date(cursor);
  }
  cursor.take(',');
  if (!date || !(cursor.take(' ') || cursor.take('T') || cursor.take('t') || cursor.take('_'))) return {};
  const auto time = take_time_of_day(cursor);
  if (!time) return {};
  if (cursor.done()) return {*date + *time, Stamp::Form::local};
  const auto offset = zone_offset(cursor.rest());
  return offset ? Stamp{*date + *time - *offset, Stamp::Form::zoned} : Stamp{};
}

std::optional<WallTime> from_unix(double seconds) {
  if (!(seconds >= 0 && seconds <= static_cast<double>(last_unix_second))) return std::nullopt;
  if (seconds < 1e-9) return WallTime();
  std::array<char, 64> text{};
  char* const end =
      std::to_chars(text.data(), text.data() + text.size(), seconds, std::chars_format::fixed).ptr;
  return WallTime(parse_stamp({text.data(), end}).since_epoch);
}

double to_unix(WallTime time) {
  const auto whole = std::chrono::floor<std::chrono::seconds>(time);
  return static_cast<double>(whole.time_since_epoch().count()) + to_seconds(time - whole);
}

TimeZone::TimeZone(const std::string& name) {
  if (const auto fixed = name.empty() ? Duration(0) : zone_offset(name)) {
    periods_.push_back({WallTime::min(), *fixed});
    return;
  }
  // libc takes an unknown name for UTC without a word.
  const char* const folder = std::getenv("TZDIR");
  std::error_code ignored;
  if (name.find('.') != std::string::npos || name[0] < 'A' || name[0] > 'Z' ||
      !std::filesystem::is_regular_file(fmt::format("{}/{}", folder ? folder : "/usr/share/zoneinfo", name),
                                        ignored)) {
    throw InputError(fmt::format("unknown time zone '{}'", printable(name, 60)),
                     "give an offset such as +08:00, or a name such as Asia/Tokyo");
  }
  load(name);
}

// libc has one zone for the whole process, so its changes of offset are copied out once.
void TimeZone::load(const std::string& name) {
  const char* const own = std::getenv("TZ");
  const std::optional<std::string> saved = own ? std::optional<std::string>(own) : std::nullopt;
  ::setenv("TZ", (":" + name).c_str(), 1);
  ::tzset();
  constexpr std::time_t week = 604'800, year_2100 = 4'102'444'800;
  periods_.push_back({WallTime::min(), libc_offset_at(0)});
  for (std::time_t start = 0; start < year_2100; start += week) {
    std::time_t before = start, after = start + week;
    if (libc_offset_at(after) == periods_.back().offset) continue;
    while (after - before > 1) {
      const std::time_t middle = before + (after - before) / 2;
      (libc_offset_at(middle) == periods_.back().offset ? before : after) = middle;
    }
    periods_.push_back({WallTime(std::chrono::seconds(after)), libc_offset_at(after)});
  }
  if (saved) {
    ::setenv("TZ", saved->c_str(), 1);
  } else {
    ::unsetenv("TZ");
  }
  ::tzset();
}

WallTime TimeZone::to_utc(Duration local, std::optional<WallTime> previous) const {
  if (periods_.size() == 1) return WallTime(local - periods_[0].offset);
  const auto offset_at = [&](WallTime time) {
    return (std::ranges::upper_bound(periods_, time, {}, &Period::from) - 1)->offset;
  };
  const Duration old_offset = offset_at(WallTime(local - std::chrono::days(1)));
  const Duration new_offset = offset_at(WallTime(local + std::chrono::days(1)));
  const WallTime by_old(local - old_offset), by_new(local - new_offset);
  if (offset_at(by_new) != new_offset) return by_old;
  if (offset_at(by_old) != old_offset) return by_new;
  return previous && std::chrono::abs(by_new - *previous) < std::chrono::abs(by_old - *previous) ? by_new
                                                                                                 : by_old;
}

}  // namespace wattmark::telemetry
