#include "report/compare/wording.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/counted.hpp"
#include "base/text.hpp"
#include "report/eval_view.hpp"

namespace wattmark::report {
namespace {

// GitHub refuses a comment of more than 65,536 characters.
constexpr std::size_t longest_comment = 65'000;

// In a comment, "@name" would summon someone and an address would become a link.
std::string without_live_text(std::string_view markdown) {
  std::string inert;
  for (std::size_t at = 0; at < markdown.size(); ++at) {
    inert += markdown[at];
    const std::string_view rest = markdown.substr(at);
    if (rest.starts_with('@') || rest.starts_with("://") || markdown.substr(0, at + 1).ends_with("www"))
      inert += "&#8203;";
  }
  return inert;
}

}  // namespace

std::string measure_text(const Measure& measure, double value) {
  return measure.unit == ChangeIn::points ? four_places(value) : figure_text(value);
}

std::string amount_text(const Measure& measure, std::optional<double> amount) {
  if (!amount) return absent_mark;
  return measure.unit == ChangeIn::points ? fmt::format("{:+.4f}", *amount)
                                          : fmt::format("{:+.1f}%", *amount);
}

std::string interval_text(const Measure& measure, const Interval& interval) {
  if (!std::isfinite(interval.low) || !std::isfinite(interval.high)) return "unbounded";
  return fmt::format("{} to {}", amount_text(measure, interval.low), amount_text(measure, interval.high));
}

std::string copies_note(std::size_t copies) {
  return fmt::format("Set aside as copies, with the CI run and figures of a result that is counted: {}.",
                     count_and_noun(copies, "result"));
}

std::string short_commit(std::string_view commit) {
  const bool is_hash = commit.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  return is_hash ? std::string(commit.substr(0, 7)) : printable(commit, 40);
}

void Comment::add(const std::string& block, bool divisible) {
  if (cut_ || block.empty()) return;
  const std::string more = (text_.empty() ? "" : "\n") + without_live_text(block);
  const std::size_t room = longest_comment - text_.size();
  cut_ = more.size() > room;
  if (!cut_) text_ += more;
  if (cut_ && divisible && room > 0) text_ += more.substr(0, more.rfind('\n', room - 1) + 1);
}

std::string Comment::text() const {
  return cut_ ? text_ + "\nThe rest is left out for its length; `--json` has all of it.\n" : text_;
}

}  // namespace wattmark::report
