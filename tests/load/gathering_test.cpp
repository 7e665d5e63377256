#include "load/gathering.hpp"

#include <gtest/gtest.h>

namespace wattmark::load {
namespace {

using namespace std::chrono_literals;

// The pause after 25 ms in which `streams` replies each brought `chunks` more chunks.
Duration pause_for(std::int64_t streams, std::int64_t chunks, Duration ttft, Duration gap,
                   Duration idle = {}) {
  Gathering gathering;
  gathering.observe({.first_chunks = static_cast<std::uint64_t>(streams),
                     .later_chunks = static_cast<std::uint64_t>(streams * chunks),
                     .first_chunk_waits = streams * ttft,
                     .chunk_gaps = streams * chunks * gap},
                    25ms);
  return gathering.pause(idle);
}

TEST(Gathering, ThePauseIsSmallAgainstEveryTimeThatItCouldBlur) {
  EXPECT_EQ(pause_for(100, 100, 1s, 20ms), 2ms);
  EXPECT_EQ(pause_for(100, 500, 1s, 2ms), 500us);
  EXPECT_EQ(pause_for(100, 100, 30ms, 20ms), 300us);
  EXPECT_EQ(pause_for(100, 4, 1s, 20ms), 800us);
}

TEST(Gathering, ThereIsNoPauseWithLittleToGather) {
  EXPECT_EQ(pause_for(1, 20, 1s, 20ms), 0ms);
  EXPECT_EQ(pause_for(100, 100, 1s, 20ms, 5ms), 0ms);
}

TEST(Gathering, TheLoopKeepsACloseWatchUntilChunksAreKnownToComeApart) {
  EXPECT_EQ(Gathering::longest_wait({.later_chunks = 10}), heartbeat);
  EXPECT_EQ(Gathering::longest_wait({.later_chunks = 5000, .merged_chunks = 500}), heartbeat);
  EXPECT_GT(Gathering::longest_wait({.later_chunks = 5000, .merged_chunks = 5}), heartbeat);
}

}  // namespace
}  // namespace wattmark::load
