#include "base/replace.hpp"
#include "workload/tokenizer/section.hpp"
#include "workload/tokenizer/steps.hpp"
#include "workload/tokenizer/unicode.hpp"

namespace wattmark::workload::tokenizer {
namespace {

// What becomes of the stretches that a split's pattern matches.
enum class Matches { removed, isolated, merged_with_previous, merged_with_next, contiguous };

Matches read_behavior(const Section& section) {
  const auto name = section.text_or("behavior", "Isolated");
  if (name == "Removed") return Matches::removed;
  if (name == "Isolated") return Matches::isolated;
  if (name == "MergedWithPrevious") return Matches::merged_with_previous;
  if (name == "MergedWithNext") return Matches::merged_with_next;
  if (name == "Contiguous") return Matches::contiguous;
  section.unsupported("behavior");
}

bool stay_together(Matches behavior, bool left_matched, bool right_matched) {
  if (behavior == Matches::merged_with_previous) return !left_matched && right_matched;
  if (behavior == Matches::merged_with_next) return left_matched && !right_matched;
  return behavior == Matches::contiguous && left_matched == right_matched;
}

Step split_step(Pattern pattern, Matches behavior, Step next, bool inverted = false) {
  return [pattern = std::move(pattern), next = std::move(next), behavior, inverted](
             Piece piece, std::vector<TokenId>& ids) {
    const std::vector<Stretch> stretches = pattern.cut(piece.text);
    const auto matched = [&](std::size_t at) { return stretches[at].matched != inverted; };
    std::size_t begin = 0;
    for (std::size_t at = 0; at < stretches.size(); ++at) {
      if (at + 1 < stretches.size() && stay_together(behavior, matched(at), matched(at + 1))) continue;
      if (behavior != Matches::removed || !matched(at)) pass_part(next, piece, begin, stretches[at].end, ids);
      begin = stretches[at].end;
    }
  };
}

Step byte_level_step(const Section& section, Step next) {
  Step step = [next = std::move(next)](Piece piece, std::vector<TokenId>& ids) {
    pass_rewritten(next, piece, spelled_bytes(piece.text), ids);
  };
  if (section.flag_or("use_regex", true)) {
    step = split_step(Pattern::regex(gpt2_splitting_rule), Matches::isolated, std::move(step));
  }
  if (!section.flag_or("add_prefix_space", true)) return step;
  return [step = std::move(step)](Piece piece, std::vector<TokenId>& ids) {
    pass_rewritten(step, piece, std::string(piece.text.starts_with(' ') ? "" : " ").append(piece.text), ids);
  };
}

Step metaspace_step(const Section& section, Step next) {
  const Metaspace metaspace(section);
  if (section.flag_or("split", true)) {
    next = split_step(Pattern::literal(metaspace.space), Matches::merged_with_next, std::move(next));
  }
  return [metaspace, next = std::move(next)](Piece piece, std::vector<TokenId>& ids) {
    std::string text = with_all_replaced(piece.text, " ", metaspace.space);
    const bool wants_space = piece.opens_text ? metaspace.before_first_piece : metaspace.before_later_pieces;
    if (wants_space && !text.starts_with(metaspace.space)) text.insert(0, metaspace.space);
    pass_rewritten(next, piece, text, ids);
  };
}

Step pre_tokenizer_step(const Section& section, Step next) {
  const auto type = section.text("type");
  if (type == "ByteLevel") return byte_level_step(section, std::move(next));
  if (type == "Metaspace") return metaspace_step(section, std::move(next));
  if (type == "Split") {
    return split_step(section.pattern(), read_behavior(section), std::move(next),
                      section.flag_or("invert", false));
  }
  if (type == "Digits") {
    const bool individual = section.flag_or("individual_digits", false);
    return split_step(Pattern::regex(individual ? R"(\p{N})" : R"(\p{N}+)"), Matches::isolated,
                      std::move(next));
  }
  if (type == "Punctuation") {
    return split_step(Pattern::regex(R"([\p{P}$+<=>^`|~])"), read_behavior(section), std::move(next));
  }
  if (type == "WhitespaceSplit")
    return split_step(Pattern::regex(R"(\s+)"), Matches::removed, std::move(next));
  if (type == "Whitespace") {
    return split_step(Pattern::regex(R"([\w\u200C\u200D]+|[^\w\u200C\u200D\s]+)"), Matches::removed,
                      std::move(next), true);
  }
  section.unsupported("type");
}

}  // namespace

Step read_pre_tokenizer(const Section& section, Step next) {
  for (auto members = flattened(section, "pretokenizers"); !members.empty(); members.pop_back()) {
    next = pre_tokenizer_step(members.back(), std::move(next));
  }
  return next;
}

}  // namespace wattmark::workload::tokenizer
