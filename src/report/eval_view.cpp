#include "report/eval_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/json_absent.hpp"
#include "base/sha256.hpp"
#include "base/text.hpp"

namespace wattmark::report {
namespace {

std::string plain_text_of(const json::value& value) {
  if (value.is_null()) return absent_mark;
  return value.is_string() ? std::string(value.get_string()) : compact_json(value);
}

std::string judged(const records::EvaluationItem& item, std::string_view key) {
  const json::value* value = item.judgement.if_contains(key);
  return value != nullptr ? plain_text_of(*value) : "";
}

std::string protocol_heading(const records::Evaluation& evaluation) {
  std::vector<std::string> parts{evaluation.task};
  const auto add = [&](const char* key, std::string_view unit) {
    if (const json::value* value = evaluation.protocol.if_contains(key))
      parts.push_back(plain_text_of(*value).append(unit));
  };
  add("questions", " questions");
  add("tasks", " tasks");
  add("form", "");
  if (evaluation.few_shot) parts.push_back(fmt::format("{}-shot", *evaluation.few_shot));
  add("max_tokens", " tokens");
  add("step_limit", " steps");
  const std::string id = protocol_id(evaluation);
  return fmt::format("{} (protocol {})", joined(parts, ", "), id.empty() ? "unknown" : id);
}

std::string evaluation_remarks(const records::Evaluation& evaluation) {
  std::vector<std::string> remarks;
  if (evaluation.complete == false) remarks.emplace_back("incomplete");
  if (evaluation.deployment.simulated) remarks.emplace_back("simulated");
  return joined(remarks, ", ");
}

std::string item_verdict(const records::EvaluationItem& item, const std::string& prefix) {
  const std::string correct = judged(item, prefix + "correct");
  if (correct.empty()) return absent_mark;
  const std::string answer = clipped(judged(item, prefix + "answer"), 16);
  return (answer.empty() ? "" : answer + " ") + (correct == "true" ? "right" : "wrong");
}

std::string indented_block(std::string_view text) {
  std::string block;
  for (const std::string_view line : split(text, '\n')) block += "  " + terminal_text(line) + '\n';
  return block;
}

}  // namespace

std::string protocol_id(const records::Evaluation& evaluation) {
  if (evaluation.protocol.empty()) return {};
  return sha256_hex(evaluation.task + compact_json(evaluation.protocol)).substr(0, 8);
}

std::string four_places(std::optional<double> score) {
  return score ? fmt::format("{:.4f}", *score) : absent_mark;
}

json::object evaluation_json(const store::StoredEvaluation& evaluation) {
  json::object document{{"id", evaluation.id}, {"model", evaluation.deployment.model}};
  for (const auto& field : records::to_json(evaluation)) document[field.key()] = field.value();
  const std::string id = protocol_id(evaluation);
  document["protocol_id"] = text_or_null(id);
  document["simulated"] = evaluation.deployment.simulated;
  return document;
}

std::string evaluation_text(const store::StoredEvaluation& evaluation) {
  const std::string remarks = evaluation_remarks(evaluation);
  std::string text =
      fmt::format("Evaluation {} of {}{}\n{}\n\n", evaluation.id, terminal_text(evaluation.deployment.model),
                  remarks.empty() ? "" : " (" + remarks + ")", terminal_text(protocol_heading(evaluation)));
  const auto line = [&](std::string_view name, const std::string& value) {
    text += fmt::format("  {:<18}{}\n", name, value);
  };
  const auto share = [&](std::string_view name, std::optional<double> value,
                         std::optional<double> error = {}) {
    if (value || name == "score") line(name, four_places(value) + (error ? " ± " + four_places(error) : ""));
  };
  share("score", evaluation.score, evaluation.score_stderr);
  share("strict score", evaluation.strict_score, evaluation.strict_score_stderr);
  share("robust score", evaluation.robust_score, evaluation.robust_score_stderr);
  share("threshold", evaluation.threshold);
  share("baseline", evaluation.baseline);
  share("draft acceptance", evaluation.draft_acceptance);
  share("tokens a forward", evaluation.tokens_per_forward);
  const std::string of_all = " of " + count_text(evaluation.total);
  if (evaluation.resolved) line("resolved", count_text(evaluation.resolved) + of_all);
  line("truncated", count_text(evaluation.truncated) + of_all);
  line("errors", count_text(evaluation.errors) + of_all);
  return text;
}

Table evaluations_table(std::span<const store::StoredEvaluation> evaluations) {
  constexpr auto left = Table::Align::left;
  Table table{{{"Id"},
               {"Model", "", left},
               {"Case", "", left},
               {"Concurrency"},
               {"Score"},
               {"±"},
               {"Strict"},
               {"Robust"},
               {"Threshold"},
               {"Truncated"},
               {"Errors"},
               {"Started", "", left},
               {"Note", "", left}}};
  std::map<std::string, std::vector<std::vector<std::string>>> rows;
  for (const store::StoredEvaluation& one : evaluations) {
    const auto date = one.started_at ? one.started_at : one.run.date;
    rows[protocol_heading(one)].push_back(
        {std::to_string(one.id), one.deployment.model, one.case_name.empty() ? absent_mark : one.case_name,
         count_text(one.concurrency), four_places(one.score), four_places(one.score_stderr),
         four_places(one.strict_score), four_places(one.robust_score), four_places(one.threshold),
         count_text(one.truncated), count_text(one.errors), date ? iso_utc(*date) : absent_mark,
         evaluation_remarks(one)});
  }
  for (auto& [heading, section] : rows) table.sections.push_back({heading, std::move(section)});
  return table;
}

bool is_right(const records::EvaluationItem& item) {
  const json::value* correct = item.judgement.if_contains("correct");
  return correct != nullptr && *correct == true;
}

json::object item_json(const records::EvaluationItem& item) {
  return {
      {"index", item.index}, {"prompt", item.prompt}, {"reply", item.reply}, {"judgement", item.judgement}};
}

Table items_table(std::span<const records::EvaluationItem> items) {
  const bool has_references = std::ranges::any_of(
      items, [](const records::EvaluationItem& item) { return item.judgement.contains("reference"); });
  Table table{{{"Item"}, {has_references ? "Reference" : "Task"}, {"Score"}}, {{}}};
  if (has_references) table.columns.insert(table.columns.end(), {{"Strict"}, {"Robust"}});
  table.columns.push_back({"Note", "", Table::Align::left});
  for (const records::EvaluationItem& item : items) {
    auto& row = table.sections.front().rows.emplace_back();
    row = {std::to_string(item.index), clipped(has_references ? judged(item, "reference") : item.prompt, 60),
           item_verdict(item, "")};
    if (has_references) row.insert(row.end(), {item_verdict(item, "strict_"), item_verdict(item, "robust_")});
    row.push_back(judged(item, "truncated") == "true" ? "truncated" : clipped(judged(item, "error"), 80));
  }
  return table;
}

std::string item_text(const records::EvaluationItem& item) {
  std::string prompt;
  const json::value messages = try_parse_json(item.prompt).value_or(nullptr);
  for (const json::value& message : messages.is_array() ? messages.get_array() : json::array()) {
    prompt +=
        fmt::format("{}[{}]\n{}", prompt.empty() ? "" : "\n", string_member(message, "role").value_or(""),
                    string_member(message, "content").value_or(""));
  }
  std::string judgement;
  for (const auto& field : item.judgement)
    judgement +=
        indented_block(fmt::format("{}: {}", std::string_view(field.key()), plain_text_of(field.value())));
  return fmt::format("Prompt\n{}Reply\n{}Judgement\n{}",
                     indented_block(prompt.empty() ? item.prompt : prompt), indented_block(item.reply),
                     judgement);
}

}  // namespace wattmark::report
