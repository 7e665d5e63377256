#include "report/eval_comparison.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "report/eval_view.hpp"

namespace wattmark::report {
namespace {

void require_like_evaluations(const store::StoredEvaluation& before, const store::StoredEvaluation& after) {
  for (const store::StoredEvaluation* one : {&before, &after}) {
    if (!one->protocol.empty() && one->complete != false) continue;
    throw InputError(fmt::format("evaluation {} {}", one->id,
                                 one->protocol.empty() ? "has no known protocol" : "is incomplete"),
                     "run it again with 'wattmark eval'");
  }
  std::set<std::string> differences;
  if (before.task != after.task) differences.insert(printable(before.task + " against " + after.task));
  for (const store::StoredEvaluation* one : {&before, &after}) {
    for (const auto& field : one->protocol) {
      const auto value_in = [&](const json::object& protocol) {
        const json::value* value = protocol.if_contains(field.key());
        return value != nullptr ? *value : json::value();
      };
      const json::value first = value_in(before.protocol), second = value_in(after.protocol);
      if (first == second || before.task != after.task) continue;
      differences.insert(printable(fmt::format("{} {} against {}", std::string_view(field.key()),
                                               compact_json(first), compact_json(second))));
    }
  }
  if (differences.empty()) return;
  const std::vector<std::string> listed(differences.begin(), differences.end());
  throw InputError(fmt::format("evaluations {} and {} were not asked alike: {}", before.id, after.id,
                               joined(listed, "; ")),
                   "compare two that 'wattmark eval list' shows under one protocol");
}

std::optional<double> score_change(std::optional<double> before, std::optional<double> after) {
  return before && after ? std::optional(*after - *before) : std::nullopt;
}

std::string item_numbers(std::span<const std::uint32_t> items) {
  std::string numbers;
  for (const std::uint32_t item : items) numbers += fmt::format("{}{}", numbers.empty() ? ": " : ", ", item);
  return std::to_string(items.size()) + clipped(numbers, 80);
}

}  // namespace

EvaluationComparison compare_evaluations(store::StoredEvaluation before,
                                         std::span<const records::EvaluationItem> items_before,
                                         store::StoredEvaluation after,
                                         std::span<const records::EvaluationItem> items_after) {
  require_like_evaluations(before, after);
  EvaluationComparison comparison{std::move(before), std::move(after)};
  if (items_before.size() != items_after.size()) return comparison;
  for (std::size_t at = 0; at < items_after.size(); ++at) {
    const bool right = is_right(items_after[at]);
    if (right != is_right(items_before[at]))
      (right ? comparison.gained : comparison.lost).push_back(items_after[at].index);
  }
  if (items_after.size() < 2) return comparison;
  const auto count = static_cast<double>(items_after.size());
  const double gained = static_cast<double>(comparison.gained.size()) / count;
  const double lost = static_cast<double>(comparison.lost.size()) / count;
  comparison.change_stderr = std::sqrt((gained + lost - (gained - lost) * (gained - lost)) / (count - 1));
  return comparison;
}

json::object to_json(const EvaluationComparison& comparison) {
  const auto& [before, after, gained, lost, error] = comparison;
  return {{"score_change", or_null(score_change(before.score, after.score))},
          {"score_change_stderr", or_null(error)},
          {"strict_score_change", or_null(score_change(before.strict_score, after.strict_score))},
          {"robust_score_change", or_null(score_change(before.robust_score, after.robust_score))},
          {"gained", error ? json::array(gained.begin(), gained.end()) : json::value()},
          {"lost", error ? json::array(lost.begin(), lost.end()) : json::value()},
          {"before", evaluation_json(before)},
          {"after", evaluation_json(after)}};
}

std::string comparison_text(const EvaluationComparison& comparison) {
  const auto& [before, after, gained, lost, error] = comparison;
  const auto change = score_change(before.score, after.score);
  std::string text = terminal_table(evaluations_table(std::array{before, after}));
  text += "\nScore change: " + (change ? fmt::format("{:+.4f}", *change) : absent_mark);
  if (!error) return text + '\n';
  return text + fmt::format(" ± {}\nItems gained: {}\nItems lost: {}\n", four_places(error),
                            item_numbers(gained), item_numbers(lost));
}

}  // namespace wattmark::report
