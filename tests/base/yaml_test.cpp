#include "base/yaml.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/scratch.hpp"

namespace wattmark::yaml {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string flow_of(const Node& node) {
  if (node.kind == Kind::null) return "~";
  if (node.kind == Kind::scalar) return node.quoted ? "'" + node.text + "'" : node.text;
  std::string inside;
  for (const Node* item : node.items) inside += " " + flow_of(*item);
  for (const Entry& entry : node.entries)
    inside += fmt::format(" {}@{}:{}", entry.key, entry.line, flow_of(*entry.value));
  return node.kind == Kind::list ? "[" + inside + " ]" : "{" + inside + " }";
}

std::string yaml_tree(const std::string& text) {
  return flow_of(Document(text, "m.yaml").root());
}

std::string yaml_error(const std::string& text) {
  return testing::input_error_of([&] { yaml_tree(text); });
}

TEST(Yaml, KeepsOrderLinesAndQuoting) {
  EXPECT_EQ(yaml_tree("# note\nb: [1, '2', !!str 3]\na:\n  x:\n  y: 'null'\n  z: NULL\n"),
            "{ b@2:[ 1 '2' '3' ] a@3:{ x@4:~ y@5:'null' z@6:~ } }");
  EXPECT_EQ(yaml_tree(""), "~");
}

TEST(Yaml, MergesOneLevelDeepWithOwnKeysThenEarlierMapsWinning) {
  EXPECT_THAT(
      yaml_tree(
          "a: &a {p: 1, q: 1, in: {x: 1}}\nb: &b {q: 2, r: 2}\nc:\n  p: 3\n  <<: [*a, *b]\n  in: {y: 3}\n"),
      HasSubstr("c@3:{ p@4:3 in@6:{ y@6:3 } q@1:1 r@2:2 }"));
}

TEST(Yaml, NamesTheLineOfEachFault) {
  EXPECT_THAT(yaml_error("a: 1\nb: 2\na: 3\n"),
              StartsWith("m.yaml:3: error: key 'a' is already set on line 1"));
  EXPECT_THAT(yaml_error("a:\n\tb: 1\n"), AllOf(StartsWith("m.yaml:2:"), HasSubstr("not tabs")));
  EXPECT_THAT(yaml_error("a: \u201Cx\u201D\n"), HasSubstr("curly quote"));
  EXPECT_THAT(yaml_error("```yaml\na: 1\n```\n"), HasSubstr("Markdown"));
  EXPECT_THAT(yaml_error("a: 1\nb: [x, ${PORT}]\n"),
              AllOf(StartsWith("m.yaml:2:"), HasSubstr("quotes around")));
  EXPECT_THAT(yaml_error("a: [1, 2\nb: 3\n"), HasSubstr("from line 1"));
  EXPECT_THAT(yaml_error("a: 1\nb: \x01\n"), StartsWith("m.yaml:2:"));
  EXPECT_THAT(yaml_error("a: 1\nb: &b [*b]\n"), StartsWith("m.yaml:2: error: '*b' has no anchor"));
  EXPECT_THAT(yaml_error("a:\n  <<: 1\n"), StartsWith("m.yaml:2: error: '<<' can merge only maps"));
  EXPECT_THAT(yaml_error("a: !include b\n"), StartsWith("m.yaml:1: error: unknown tag"));
  EXPECT_THAT(yaml_error("a: {{ b }}\n"), StartsWith("m.yaml:1: error: a key is a list or a map"));
  EXPECT_THAT(yaml_error("a: 1\n---\nb: 2\n"), StartsWith("m.yaml:2: error: a second YAML document"));
  EXPECT_EQ(yaml_tree("---\na: 1\n---\n"), "{ a@2:1 }");
}

TEST(Yaml, RefusesAliasesThatMultiply) {
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 40; ++i) bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  EXPECT_THAT(yaml_error(bomb), HasSubstr("limit of 64 MiB"));
}

TEST(Yaml, CountsNestingThroughAliases) {
  const auto nested = [](std::size_t depth, const char* core) {
    return std::string(depth, '[') + core + std::string(depth, ']');
  };
  EXPECT_EQ(yaml_error(nested(max_depth - 1, "x")), "no error");
  EXPECT_THAT(yaml_error(nested(max_depth, "x")), HasSubstr("nests deeper"));
  EXPECT_THAT(yaml_error(std::string(1'000'000, '[')), HasSubstr("nests deeper"));
  EXPECT_EQ(yaml_error("- &a " + nested(40, "x") + "\n- " + nested(22, "*a")), "no error");
  EXPECT_THAT(yaml_error("- &a " + nested(40, "x") + "\n- " + nested(23, "*a")), HasSubstr("nests deeper"));
}

}  // namespace
}  // namespace wattmark::yaml
