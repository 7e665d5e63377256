// The YAML tree, and matrices resolved and listed.
#include "matrix/matrix.hpp"

#include <algorithm>
#include <set>

#include "base/yaml.hpp"
#include "matrix/listing.hpp"
#include "target.hpp"

namespace wattmark::fuzz {
namespace {

// Walks the tree as a reader does, through its aliases.
void check_tree(const yaml::Node& node, std::size_t depth, std::size_t& nodes_left) {
  require(depth <= yaml::max_depth, "a tree keeps to its depth, aliases included");
  if (nodes_left == 0) return;
  --nodes_left;
  for (const yaml::Node* item : node.items) check_tree(*item, depth + 1, nodes_left);
  std::set<std::string_view> keys;
  for (const yaml::Entry& entry : node.entries) {
    require(keys.insert(entry.key).second && entry.line > 0, "a key is there once, and has a line");
    check_tree(*entry.value, depth + 1, nodes_left);
  }
}

void fuzz_yaml(std::string_view input) {
  std::optional<yaml::Document> document;
  if (refusal_of([&] { document.emplace(input, "m.yaml"); })) return;
  std::size_t nodes_left = 10'000;
  check_tree(document->root(), 1, nodes_left);
}

void fuzz_matrix(std::string_view input) {
  if (!is_valid_utf8(input)) return;
  const matrix::Host host{
      .environment = {{"HOME", "/nowhere"}, {"SOME_KEY", "an-unguessable-key"}, {"N", "4"}}};
  std::vector<matrix::Case> cases;
  if (refusal_of([&] { cases = matrix::resolve_text(input, "/nowhere/m.yaml", {}, host, {}); })) return;
  require(!cases.empty(), "a matrix has a case");
  std::set<std::string> names;
  for (const matrix::Case& resolved : cases) {
    require(names.insert(resolved.name).second, "cases have different names");
    require(!resolved.phases.empty(), "a case has a phase");
  }
  cases.resize(std::min<std::size_t>(cases.size(), 2));
  const std::string as_json = matrix::listing(cases, true), as_text = matrix::listing(cases, false);
  require(try_parse_json(as_json).has_value(), "the listing is JSON");
  require((as_json + as_text).find("an-unguessable-key") == std::string::npos, "a key is never listed");
}

const Registered yaml_target("yaml", fuzz_yaml);
const Registered matrix_target("matrix", fuzz_matrix);

}  // namespace
}  // namespace wattmark::fuzz
