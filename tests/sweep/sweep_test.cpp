#include <gmock/gmock.h>

#include "base/error.hpp"
#include "sweep/readiness.hpp"
#include "sweep/time_left.hpp"

namespace wattmark::sweep {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

// A server that answers with `status` until it is ready, on a clock that only pauses move.
struct SlowStarter : Clock {
  Instant now() const override { return Instant(elapsed); }

  std::string wait(std::optional<int> status, Duration ready_at, std::optional<Duration> timeout) {
    const auto probe = [&](Duration) { return load::ProbeResult{elapsed >= ready_at, status, "not yet"}; };
    try {
      return wait_until_ready({probe, [&](Duration length) { elapsed += length; }, *this, stop}, timeout)
                 ? "ready"
                 : "stopped";
    } catch (const Failure& failure) {
      return failure.what();
    }
  }

  Duration elapsed{};
  StopFlag stop{false};
};

TEST(Readiness, OutwaitsASlowStartAndNoticesItsEndPromptly) {
  for (const auto status : {std::optional<int>(), std::optional(503), std::optional(429)}) {
    SlowStarter server;
    EXPECT_EQ(server.wait(status, 500s, 600s), "ready");
    EXPECT_LT(server.elapsed, 501s);
  }
}

TEST(Readiness, GivesUpAtTheTimeoutWithTheLastAnswer) {
  SlowStarter server;
  EXPECT_THAT(server.wait(503, 1h, 600s), HasSubstr("not ready after 600 s: not yet"));
  EXPECT_LT(server.elapsed, 601s);
}

TEST(Readiness, ALastingRefusalIsNotWaitedOutButABriefOneIs) {
  SlowStarter server;
  EXPECT_THAT(server.wait(401, 1h, 600s), HasSubstr("server.api_key"));
  EXPECT_LT(server.elapsed, 11s);
  EXPECT_EQ(SlowStarter().wait(404, 3s, 600s), "ready");
}

TEST(Readiness, AsksOnceWithNoTimeoutOrWhenStopped) {
  SlowStarter server;
  EXPECT_THAT(server.wait({}, 1s, {}), HasSubstr("does not generate: not yet"));
  server.stop = true;
  EXPECT_EQ(server.wait({}, 1s, 600s), "stopped");
  EXPECT_EQ(server.elapsed, 0s);
}

TEST(TimeLeft, ScalesTheLastPointByRoundsAndAddsTimedPhasesAndStarts) {
  const load::Plan closed{
      .pacing = {.concurrency = 4}, .warm_up = {.requests = 8}, .extent = {.requests = 32}};
  const load::Plan open{.pacing = {.requests_per_s = 2}, .warm_up = {.duration_s = 5}};
  TimeLeft left;
  left.add_point(effort_of(closed, {}), true);
  left.add_point({.rounds = 20, .lanes = 4}, false);
  left.add_point(effort_of(open, 50), true);
  left.server_started(7s);

  EXPECT_EQ(left.estimate(0, 1s, {}), std::nullopt);
  EXPECT_EQ(left.estimate(0, 4s, 10s), 6s + 20s + 7s + 30s);
  left.point_finished(0, 20s);
  EXPECT_EQ(left.estimate(1, 15s, {}), 25s + 7s + 30s);
  EXPECT_EQ(left.estimate(2, 45s, {}), 0s);
}

// Two servers at four concurrencies. A round takes a second for each lane on the first, and half that on the
// second, so the points take 1, 2, 4 and 8 s, then 0.5, 1, 2 and 4 s.
TEST(TimeLeft, LearnsHowRoundsGrowWithLoadAndHowServersCompare) {
  TimeLeft left;
  for (int server = 0; server < 2; ++server) {
    for (const double lanes : {1, 2, 4, 8}) left.add_point({.rounds = 1, .lanes = lanes}, lanes == 1);
  }
  const auto seconds_from = [&](std::size_t point) {
    return to_seconds(left.estimate(point, 0s, {}).value());
  };
  left.point_finished(0, 1s);
  left.point_finished(1, 2s);
  EXPECT_NEAR(seconds_from(2), 12 + 15, 1e-6);
  left.point_finished(2, 4s);
  left.point_finished(3, 8s);
  EXPECT_NEAR(seconds_from(4), 15, 1e-6);
  EXPECT_NEAR(to_seconds(left.estimate(4, 250ms, 500ms).value()), 7.25, 1e-6);
  left.point_finished(4, 500ms);
  EXPECT_NEAR(seconds_from(5), 7, 1e-6);
}

}  // namespace
}  // namespace wattmark::sweep
