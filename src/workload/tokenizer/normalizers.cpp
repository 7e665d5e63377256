#include "workload/tokenizer/section.hpp"
#include "workload/tokenizer/steps.hpp"
#include "workload/tokenizer/unicode.hpp"

namespace wattmark::workload::tokenizer {
namespace {

using Rewrite = std::function<std::string(std::string_view)>;

Rewrite read_rewrite(const Section& section) {
  const auto type = section.text("type");
  if (type == "NFC" || type == "NFD" || type == "NFKC" || type == "NFKD") {
    const NormalForm form{.composed = type.ends_with('C'), .compatibility = type.starts_with("NFK")};
    return [form](std::string_view text) { return in_normal_form(text, form); };
  }
  if (type == "Lowercase") return in_lower_case;
  if (type == "StripAccents") return without_marks;
  if (type == "Prepend") {
    return [prefix = std::string(section.text("prepend"))](std::string_view text) {
      return std::string(prefix).append(text);
    };
  }
  if (type == "Replace") {
    return [pattern = section.pattern(), content = std::string(section.text("content"))](
               std::string_view text) { return pattern.replace(text, content); };
  }
  section.unsupported("type");
}

Step strip_step(const Section& section, Step next) {
  return [left = section.flag_or("strip_left", false), right = section.flag_or("strip_right", false),
          next = std::move(next)](Piece piece, std::vector<TokenId>& ids) {
    const auto begin = left ? piece.text.size() - without_leading_space(piece.text).size() : 0;
    const auto end = right ? without_trailing_space(piece.text).size() : piece.text.size();
    pass_part(next, piece, begin, end, ids);
  };
}

Step normalizer_step(const Section& section, Step next) {
  if (section.text("type") == "Strip") return strip_step(section, std::move(next));
  return [rewrite = read_rewrite(section), next = std::move(next)](Piece piece, std::vector<TokenId>& ids) {
    pass_rewritten(next, piece, rewrite(piece.text), ids);
  };
}

}  // namespace

Step read_normalizer(const Section& section, Step next) {
  for (auto members = flattened(section, "normalizers"); !members.empty(); members.pop_back()) {
    next = normalizer_step(members.back(), std::move(next));
  }
  return next;
}

}  // namespace wattmark::workload::tokenizer
