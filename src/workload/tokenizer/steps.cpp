#include "workload/tokenizer/steps.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "workload/tokenizer/section.hpp"

namespace wattmark::workload::tokenizer {

void check_growth(double growth) {
  if (growth <= 1000) return;
  throw InputError("the tokenizer's steps make a text over 1,000 times as long",
                   "use the model's tokenizer.json as it was published");
}

std::vector<Section> flattened(const Section& section, std::string_view key) {
  if (section.text("type") != "Sequence") return {section};
  std::vector<Section> members;
  for (const Section& child : section.children(key)) {
    for (Section& member : flattened(child, key)) members.push_back(std::move(member));
    if (members.size() > max_steps) section.malformed(key, fmt::format("has over {} members", max_steps));
  }
  return members;
}

Metaspace::Metaspace(const Section& section) : space(section.text("replacement")) {
  if (space.empty()) section.unsupported("replacement");
  const bool older_flag = section.flag_or("add_prefix_space", true);
  const auto scheme = section.text_or("prepend_scheme", older_flag ? "always" : "never");
  if (scheme != "always" && scheme != "first" && scheme != "never") section.unsupported("prepend_scheme");
  before_first_piece = scheme != "never";
  before_later_pieces = scheme == "always";
}

}  // namespace wattmark::workload::tokenizer
