#include "base/timestamp.hpp"

#include <gtest/gtest.h>

namespace wattmark {
namespace {

TEST(Timestamp, SpellingsOfOneMomentAgree) {
  const WallTime midnight{std::chrono::seconds(1781136000)};
  for (const char* text : {"2026-06-11", "2026/06/11 00:00", "2026-06-11T00:00:00Z", "2026-06-11 05:30+5:30",
                           "2026-06-11T02:00:00+02:00", "2026-06-10 19:00:00.000 -0500"}) {
    EXPECT_EQ(parse_timestamp(text), midnight) << text;
  }
  EXPECT_EQ(exact_iso_utc(midnight), "2026-06-11T00:00:00Z");
  EXPECT_EQ(parse_timestamp(exact_iso_utc(midnight + Duration(10))), midnight + Duration(10));
}

TEST(Timestamp, AmbiguousOrImpossibleDatesAreRefused) {
  for (const char* text : {"", "06/11/2026", "2026-02-30", "9999-01-01", "2026-06-11 soon",
                           "2026-06-11 00:00:001", "2026-06-11 00:00:00-", "2026-06-11 00:00:00-8x",
                           "2026-06-11 00:00:00+99:00", "2026-06-11 00:00:522013456789"})
    EXPECT_FALSE(parse_timestamp(text)) << text;
}

}  // namespace
}  // namespace wattmark
