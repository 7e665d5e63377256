#include "base/prometheus.hpp"

#include <gtest/gtest.h>

#include "base/random.hpp"

namespace wattmark::prometheus {

TEST(Prometheus, ReadsEveryFormOfSample) {
  const Page page = read(
      "# HELP a Text.\r\n# TYPE a counter\r\n\r\n"
      "a 1\r\n"
      "vllm:b{x=\"1\",y=\"} 9, \\\"q\\\" \\\\\",} 1.5e+03 1700000000000\n"
      "  c { x = \"\" }\t+2 # {trace=\"7\"} 0.5\n"
      "d{} -3");
  ASSERT_EQ(page.samples.size(), 4U);
  EXPECT_EQ(page.skipped_lines, 0U);
  EXPECT_EQ(page.samples[1].name, "vllm:b");
  EXPECT_EQ(page.samples[1].value, 1500);
  EXPECT_EQ(label_value(page.samples[1].labels, "y"), "} 9, \"q\" \\");
  EXPECT_EQ(label_value(page.samples[1].labels, "z"), std::nullopt);
  EXPECT_EQ(without_label(page.samples[1].labels, "y"), "x=\"1\"");
  EXPECT_EQ(page.samples[2].value, 2);
  EXPECT_EQ(page.samples[3].value, -3);
}

TEST(Prometheus, ABackslashThatStartsNoEscapeStandsForItself) {
  EXPECT_EQ(label_value(R"(path="C:\models\\new\n")", "path"), "C:\\models\\new\n");
}

TEST(Prometheus, NanIsNoReadingAndBadLinesAreCounted) {
  const Page page = read("a NaN\nb +Inf\n<html>\nc\nd{x=\"1} 2\ne{x=1} 2\nf 1x\ng{x=\"\\\nh 4\n");
  ASSERT_EQ(page.samples.size(), 1U);
  EXPECT_EQ(page.samples[0].name, "h");
  EXPECT_EQ(page.skipped_lines, 6U);
}

TEST(Prometheus, LinesAndSamplesAreBounded) {
  std::string text = std::string(max_line_bytes, 'a') + " 1\n";
  for (std::size_t line = 0; line < max_samples + 2; ++line) text += "b 1\n";
  const Page page = read(text);
  EXPECT_EQ(page.samples.size(), max_samples);
  EXPECT_EQ(page.skipped_lines, 3U);
}

TEST(Prometheus, AnyLabelValueSurvivesARoundTrip) {
  constexpr std::string_view alphabet = "\\\"\n{},= n#a";
  Random random(1);
  for (int round = 0; round < 500; ++round) {
    std::string value;
    for (auto left = random.below(8); left > 0; --left) value += alphabet[random.below(alphabet.size())];
    const std::string text = "m{" + with_label("a=\"1\"", "b", value) + "} 7";
    const Page page = read(text);
    ASSERT_EQ(page.samples.size(), 1U) << text;
    EXPECT_EQ(label_value(page.samples[0].labels, "b"), value);
  }
}

}  // namespace wattmark::prometheus
