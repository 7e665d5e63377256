// A pattern of GitHub's workflows, then a path.
#include "ci/glob.hpp"

#include <set>

#include "target.hpp"
#include "workload/tokenizer/unicode.hpp"

namespace wattmark::fuzz {
namespace {

// Tries every way, remembering only the dead ends.
class NaiveGlob {
 public:
  bool matches(std::string_view pattern, std::string_view path) {
    if (pattern.empty()) return path.empty();
    if (!tried_.emplace(pattern.size(), path.size()).second) return false;
    return pattern.starts_with('*') ? matches_stars(pattern, path) : matches_letter(pattern, path);
  }

 private:
  bool matches_stars(std::string_view pattern, std::string_view path) {
    const std::string_view rest = pattern.substr(std::min(pattern.find_first_not_of('*'), pattern.size()));
    const bool crosses_folders = pattern.starts_with("**");
    if (crosses_folders && rest.starts_with('/') && matches(rest.substr(1), path)) return true;
    for (; !matches(rest, path); path.remove_prefix(workload::tokenizer::first_character(path).size())) {
      if (path.empty() || (path.starts_with('/') && !crosses_folders)) return false;
    }
    return true;
  }

  bool matches_letter(std::string_view pattern, std::string_view path) {
    const bool is_class = pattern.starts_with('[');
    if (pattern.starts_with('\\')) pattern.remove_prefix(1);
    const std::string_view wanted =
        is_class ? pattern.substr(0, pattern.find(']') + 1) : workload::tokenizer::first_character(pattern);
    pattern.remove_prefix(wanted.size());
    const bool may_lack = pattern.starts_with('?'), may_repeat = pattern.starts_with('+');
    if (may_lack || may_repeat) pattern.remove_prefix(1);
    if (may_lack && matches(pattern, path)) return true;
    while (!path.empty() && (is_class ? is_in_class(wanted, path[0]) : path.starts_with(wanted))) {
      path.remove_prefix(is_class ? 1 : wanted.size());
      if (matches(pattern, path)) return true;
      if (!may_repeat) break;
    }
    return false;
  }

  static bool is_in_class(std::string_view listed, char c) {
    for (std::size_t at = 1; at + 1 < listed.size(); ++at) {
      if (listed[at] == '-' ? listed[at - 1] <= c && c <= listed[at + 1] : listed[at] == c) return true;
    }
    return false;
  }

  std::set<std::pair<std::size_t, std::size_t>> tried_;
};

void fuzz_glob(std::string_view input) {
  const auto parts = halves(input);
  const auto [pattern, path] = parts;
  std::optional<ci::Glob> glob;
  if (refusal_of([&] { glob.emplace(parts.first); })) return;
  const bool matches = glob->matches(path);
  if (input.size() <= 200 && is_valid_utf8(input))
    require(matches == NaiveGlob().matches(pattern, path), "it matches as backtracking does");
  if (pattern.starts_with('!')) return;
  ci::PathFilter filter;
  filter.add("**");
  filter.add("!" + std::string(pattern));
  require(filter.matches(path) != matches, "'!' excludes just what the pattern matches");
}

const Registered glob_target("glob", fuzz_glob);

}  // namespace
}  // namespace wattmark::fuzz
