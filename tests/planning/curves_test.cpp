#include "planning/curves.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <limits>

#include "base/random.hpp"
#include "planning/frontier.hpp"
#include "planning/labels.hpp"

namespace wattmark::planning {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

TEST(Frontier, DropsAPointThatIsMatchedOnOneAxisAndBeatenOnTheOther) {
  const std::vector<Candidate> points{{80, 2000}, {30, 5000}, {20, 8000}, {40, 5000}};
  EXPECT_THAT(pareto_frontier(points), ElementsAre(2, 3, 0));
}

TEST(Frontier, DropsWhatIsNotFiniteAndKeepsTheFirstDuplicate) {
  using Limits = std::numeric_limits<double>;
  const std::vector<Candidate> points{{{}, 9}, {9, {}}, {Limits::infinity(), 9}, {9, Limits::quiet_NaN()},
                                      {1, 1},  {1, 1}};
  EXPECT_THAT(pareto_frontier(points), ElementsAre(4));
  EXPECT_THAT(pareto_frontier({}), IsEmpty());
}

TEST(Frontier, AgreesWithItsDefinitionInEveryDirection) {
  Random random(3);
  for (int round = 0; round < 400; ++round) {
    const auto x = static_cast<Better>(round % 2), y = static_cast<Better>(round / 2 % 2);
    std::vector<Candidate> points(random.below(12));
    for (Candidate& point : points) point = {random.below(5), random.below(5)};
    const auto at_least = [](auto a, auto b, Better better) {
      return better == Better::higher ? a >= b : a <= b;
    };

    std::vector<std::size_t> expected;
    for (std::size_t i = 0; i < points.size(); ++i) {
      bool stays = true;
      for (std::size_t j = 0; j < points.size(); ++j) {
        const bool same = points[j].x == points[i].x && points[j].y == points[i].y;
        if (same ? j < i : at_least(points[j].x, points[i].x, x) && at_least(points[j].y, points[i].y, y))
          stays = false;
      }
      if (stays) expected.push_back(i);
    }
    std::ranges::sort(expected, {}, [&](std::size_t i) { return *points[i].x; });
    ASSERT_EQ(pareto_frontier(points, x, y), expected) << "round " << round;
  }
}

class Curves : public ::testing::Test {
 protected:
  store::StoredPoint& add(std::uint32_t concurrency, double interactivity, double throughput) {
    store::StoredPoint& point = points.emplace_back();
    point.id = std::ssize(points);
    point.deployment = {.model = "m", .engine = "vllm"};
    point.workload = {.kind = "synthetic", .isl = 1024, .osl = 128};
    point.pressure = {.loop = "closed", .concurrency = concurrency};
    point.summary = {
        .interactivity_tokens_per_s = interactivity, .total_tokens_per_s = throughput, .verdict = {true}};
    return point;
  }

  template <class Labelled>
  static std::vector<std::string> labels(const std::vector<Labelled>& things) {
    std::vector<std::string> found(things.size());
    std::ranges::transform(things, found.begin(), &Labelled::label);
    return found;
  }
  std::vector<std::string> curve_labels() const { return labels(compare(points).groups.at(0).curves); }

  std::vector<store::StoredPoint> points;
};

TEST_F(Curves, OrderPointsByLoadAndTheirFrontierByInteractivity) {
  add(16, 20, 300);
  add(2, 90, 180);
  add(128, 2, 250);
  const Curve curve = compare(points).groups.at(0).curves.at(0);
  EXPECT_THAT(curve.points, ElementsAre(1, 0, 2));
  EXPECT_THAT(curve.frontier, ElementsAre(0, 1));
}

TEST_F(Curves, AnInvalidRunIsNeverOnAFrontierHoweverGoodItLooks) {
  add(1, 50, 50);
  add(1000, 900, 9000).summary.verdict.valid = false;
  const Comparison comparison = compare(points);
  EXPECT_THAT(comparison.groups.at(0).frontier, ElementsAre(0));
  EXPECT_FALSE(comparison.standings[1].on_curve_frontier);
}

TEST_F(Curves, OnlyLikeWithLikeSharesAFrontier) {
  add(1, 10, 10);
  add(1, 20, 20).deployment.simulated = true;
  add(1, 30, 30).deployment.model = "other";
  add(1, 40, 40).workload.osl = 256;
  add(1, 50, 50).workload.settings["endpoint"] = "completions";
  add(1, 60, 60).deployment.gpus = 1;
  const Comparison comparison = compare(points);
  EXPECT_THAT(
      labels(comparison.groups),
      ElementsAre("m, synthetic 1024/128", "m, synthetic 1024/128, GPU count unknown, no endpoint",
                  "m, synthetic 1024/128, GPU count unknown, endpoint=completions", "m, synthetic 1024/256",
                  "other, synthetic 1024/128", "m, synthetic 1024/128 (simulated)"));
  for (const Standing& standing : comparison.standings) EXPECT_TRUE(standing.on_frontier);
}

TEST_F(Curves, CasesThatDifferInOneFlagStayApartAndAreLabelledByIt) {
  add(1, 10, 10).deployment.settings = {{"--tp", "8"}, {"--max-num-seqs", "64"}};
  add(1, 20, 20).deployment.settings = {{"--tp", "8"}, {"--max-num-seqs", "8"}};
  EXPECT_THAT(curve_labels(), ElementsAre("vllm, --max-num-seqs=64", "vllm, --max-num-seqs=8"));

  const Standing beaten = compare(points).standings[0];
  EXPECT_TRUE(beaten.on_curve_frontier);
  EXPECT_FALSE(beaten.on_frontier);
  EXPECT_FALSE(beaten.superseded_by);
}

TEST_F(Curves, AreLabelledByASwitchThatOneLacksAndNotByAnotherEnginesFlags) {
  add(1, 10, 10);
  add(1, 10, 10).deployment.settings = {{"--enforce-eager", ""}};
  add(1, 10, 10).deployment = {.model = "m", .engine = "sglang", .settings = {{"--tp-size", "8"}}};
  EXPECT_THAT(curve_labels(), ElementsAre("sglang", "vllm, no --enforce-eager", "vllm, --enforce-eager"));
}

TEST_F(Curves, ThatEachAddAFlagToABaselineAreLabelledByTheirOwn) {
  add(1, 10, 10);
  add(1, 10, 10).deployment.settings = {{"--a", "1"}};
  add(1, 10, 10).deployment.settings = {{"--b", "2"}};
  EXPECT_THAT(curve_labels(), ElementsAre("vllm, no --a, no --b", "vllm, --a=1", "vllm, --b=2"));
}

TEST_F(Curves, AreLabelledByTheirCaseWhenNothingElseOrTooMuchDiffers) {
  add(1, 10, 10).case_name = "monday";
  add(1, 10, 10).case_name = "tuesday";
  EXPECT_THAT(curve_labels(), ElementsAre("vllm, monday", "vllm, tuesday"));
  points[1].deployment.settings = {{"a", "1"}, {"b", "1"}, {"c", "1"}, {"d", "1"}};
  EXPECT_THAT(curve_labels(), ElementsAre("vllm, monday", "vllm, tuesday"));
}

TEST_F(Curves, NeverShareALabel) {
  add(1, 10, 10).deployment.settings["k"] = std::string(100, 'x') + "1";
  add(1, 10, 10).deployment.settings["k"] = std::string(100, 'x') + "2";
  EXPECT_EQ(curve_labels().at(1), curve_labels().at(0) + " #2");
}

TEST_F(Curves, OpenAndClosedLoopsAreNotJoined) {
  add(1, 10, 10);
  add(1, 10, 10).pressure = {.loop = "open", .requests_per_s = 2.5};
  EXPECT_THAT(curve_labels(), ElementsAre("vllm, loop=closed", "vllm, loop=open"));
}

TEST_F(Curves, TheNewestValidRepeatStandsEvenIfItIsWorse) {
  add(4, 99, 999);
  add(4, 10, 100).summary.verdict.valid = false;
  add(4, 50, 500);
  add(4, 10, 100).summary.verdict.valid = false;
  add(4, 10, 100).summary.verdict.valid = false;
  const Comparison comparison = compare(points);
  std::vector<std::optional<std::size_t>> superseded_by(points.size());
  std::ranges::transform(comparison.standings, superseded_by.begin(), &Standing::superseded_by);
  EXPECT_THAT(superseded_by, ElementsAre(2, 2, std::nullopt, 4, std::nullopt));
  EXPECT_THAT(comparison.groups.at(0).frontier, ElementsAre(2));
}

TEST_F(Curves, DeploymentsOfDifferentSizesCompetePerGpu) {
  add(1, 50, 800).deployment.gpus = 8;
  add(1, 50, 300).deployment.gpus = 2;
  const Group group = compare(points).groups.at(0);
  EXPECT_TRUE(group.per_gpu);
  EXPECT_THAT(group.frontier, ElementsAre(1));
}

TEST(PerGpu, DividesByTheGpusOfAllRolesAndNeedsTheirCount) {
  EXPECT_EQ(per_gpu(2400, {.gpus = 24, .prefill_gpus = 4, .decode_gpus = 20}), 100);
  EXPECT_EQ(per_gpu(2400, {}), std::nullopt);
  EXPECT_EQ(per_gpu(2400, {.gpus = 0}), std::nullopt);
  EXPECT_EQ(per_gpu(std::nullopt, {.gpus = 8}), std::nullopt);
}

TEST(Labels, SayHowHardTheLoadWas) {
  EXPECT_EQ(label_of(records::Pressure{"closed", 8}), "8 concurrent");
  EXPECT_EQ(label_of(records::Pressure{"open", 4, 2.5}), "2.5 req/s, cap 4");
  EXPECT_EQ(label_of(records::Pressure{"schedule", {}, {}, 2}), "schedule at 2x");
}

}  // namespace
}  // namespace wattmark::planning
