#include "mock/scheduler.hpp"

#include <gtest/gtest.h>

#include <set>

#include "base/random.hpp"

namespace wattmark::mock {
namespace {

using namespace std::chrono_literals;
using Blocks = std::vector<std::uint64_t>;

constexpr Instant t0{1h};

struct TestJob final : Scheduler::Job {
  explicit TestJob(std::uint64_t tokens = 1, Blocks blocks = {}) : prompts{{tokens, std::move(blocks)}} {}
  void on_admitted(const Admission& given) override { admission = given; }
  void submit(Scheduler& scheduler, Instant at) { scheduler.submit(*this, prompts, at); }

  std::vector<Prompt> prompts;
  std::optional<Admission> admission;
};

TEST(Scheduler, WithNoLimitsStartsEachJobAtItsOwnArrival) {
  Scheduler scheduler({});
  TestJob later, earlier;  // Sockets are not read in order of arrival.
  later.submit(scheduler, t0 + 2ms);
  earlier.submit(scheduler, t0);
  EXPECT_EQ(later.admission->prefilled_at, t0 + 2ms);
  EXPECT_EQ(earlier.admission->prefilled_at, t0);
}

TEST(Scheduler, StepTimeFollowsTheBatchAndNotTheQueue) {
  Scheduler scheduler({.itl_ms = 5, .itl_ms_per_request = 0.5, .max_running = 3});
  std::vector<TestJob> jobs(4);
  std::vector<Duration> steps;
  for (TestJob& job : jobs) {
    job.submit(scheduler, t0);
    steps.push_back(scheduler.step());
  }
  EXPECT_EQ(steps, (std::vector<Duration>{5ms, 5500us, 6ms, 6ms}));
  scheduler.leave(jobs[0], t0);
  EXPECT_EQ(scheduler.step(), 5500us);
}

TEST(Scheduler, PromptsTakeTurnsAndALateCallCostsNothing) {
  Scheduler scheduler({.prefill_ms_per_token = 0.1});
  TestJob first(100), second(50), third(10);
  first.submit(scheduler, t0);
  second.submit(scheduler, t0 + 1ms);
  third.submit(scheduler, t0 + 2ms);
  EXPECT_EQ(scheduler.next_admission(), t0 + 10ms);
  scheduler.admit(t0 + 10ms - 1ns);
  EXPECT_FALSE(second.admission);
  scheduler.admit(t0 + 1s);
  EXPECT_EQ(second.admission->at, t0 + 10ms);
  EXPECT_EQ(second.admission->prefilled_at, t0 + 15ms);
  EXPECT_EQ(third.admission->prefilled_at, t0 + 16ms);
}

TEST(Scheduler, AJobThatLeavesTheQueueCostsNoPrefill) {
  Scheduler scheduler({.prefill_ms_per_token = 1});
  TestJob first(10), gone(1000), last(5);
  for (TestJob* job : {&first, &gone, &last}) job->submit(scheduler, t0);
  scheduler.leave(gone, t0 + 1ms);
  scheduler.admit(t0 + 10ms);
  EXPECT_FALSE(gone.admission);
  EXPECT_EQ(last.admission->prefilled_at, t0 + 15ms);
}

TEST(Scheduler, TheQueueIsBoundedAndFirstComeFirstServed) {
  Scheduler scheduler({.max_running = 1, .max_waiting = 2});
  std::vector<TestJob> jobs(3);
  for (TestJob& job : jobs) {
    EXPECT_FALSE(scheduler.is_full(t0));
    job.submit(scheduler, t0);
  }
  EXPECT_TRUE(scheduler.is_full(t0));
  EXPECT_FALSE(scheduler.next_admission());
  scheduler.leave(jobs[0], t0 + 7ms);
  scheduler.leave(jobs[0], t0 + 8ms);
  scheduler.admit(t0 + 9ms);
  EXPECT_EQ(jobs[1].admission->at, t0 + 7ms);
  EXPECT_FALSE(jobs[2].admission);
  EXPECT_EQ(scheduler.running(), 1);
  EXPECT_FALSE(scheduler.is_full(t0 + 9ms));
}

TEST(Scheduler, WithNoQueueAnIdleEngineStillServes) {
  EXPECT_FALSE(Scheduler({.max_running = 1, .max_waiting = 0}).is_full(t0));
}

TEST(Scheduler, OnlyUncachedTokensTakeTimeAndTheLastIsNeverCached) {
  Scheduler scheduler({.prefill_ms_per_token = 1, .cache_tokens = 100, .block_tokens = 10});
  TestJob cold(30, {1, 2, 3}), longer(35, {1, 2, 3}), same(30, {1, 2, 3});
  cold.submit(scheduler, t0);
  longer.submit(scheduler, t0 + 1s);
  same.submit(scheduler, t0 + 2s);
  EXPECT_EQ(cold.admission->prefilled_at, t0 + 30ms);
  EXPECT_EQ(longer.admission->prefilled_at, t0 + 1s + 5ms);
  EXPECT_EQ(same.admission->cached_tokens, 20);
  EXPECT_EQ(scheduler.cache_counts().query_tokens, 95);
  EXPECT_EQ(scheduler.cache_counts().hit_tokens, 50);
  EXPECT_EQ(scheduler.cache_counts().hit_requests, 2);
}

TEST(PrefixCache, DropsTheTailOfTheOldestPrompt) {
  PrefixCache cache(5);
  EXPECT_EQ(cache.use(Blocks{1, 2, 3}), 0);
  EXPECT_EQ(cache.use(Blocks{11, 12, 13}), 0);
  EXPECT_EQ(cache.use(Blocks{1, 2, 3}), 2);
  EXPECT_EQ(cache.use(Blocks{11, 12, 13}), 2);
  EXPECT_EQ(cache.size(), 5);
}

TEST(PrefixCache, KeepsTheHeadOfAPromptThatDoesNotFit) {
  PrefixCache cache(2);
  cache.use(Blocks{1, 2, 3, 4});
  EXPECT_EQ(cache.use(Blocks{1, 2, 3, 4}), 2);
}

TEST(PrefixCache, AgreesWithAPlainListOnRandomPrompts) {
  constexpr std::size_t room = 12;
  PrefixCache cache(room);
  Blocks newest_first;
  Random random(7);
  for (int round = 0; round < 2000; ++round) {
    Blocks prompt;
    for (std::uint64_t path = 1, left = random.below(7); left > 0; --left)
      prompt.push_back(path = 2 * path + random.below(2));
    const std::set<std::uint64_t> held(newest_first.begin(), newest_first.end());
    std::size_t hits = 0;
    while (hits < prompt.size() && held.contains(prompt[hits])) ++hits;
    ASSERT_EQ(cache.use(prompt), hits) << "round " << round;
    for (const std::uint64_t block : prompt) std::erase(newest_first, block);
    newest_first.insert(newest_first.begin(), prompt.begin(), prompt.end());
    newest_first.resize(std::min(newest_first.size(), room));
  }
}

}  // namespace
}  // namespace wattmark::mock
