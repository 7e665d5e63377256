#include "eval/swebench_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "base/json_absent.hpp"
#include "base/replace.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "base/yaml.hpp"

namespace wattmark::eval {
namespace {

constexpr std::size_t max_tool_file_bytes = 1024 * mebibyte;

std::set<std::string> entries_of(const std::string& folder) {
  std::set<std::string> names;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent))
    names.insert(entry.path().filename());
  return names;
}

// How the agent's turn at each task ended. Each of its starts writes a file, named by the time.
std::map<std::string, std::string> agent_endings(const std::string& folder) {
  std::map<std::string, std::string> endings;
  for (const std::string& name : entries_of(folder + "/agent")) {
    if (!name.starts_with("exit_statuses_")) continue;
    try {
      const yaml::Document document = yaml::read_file(fmt::format("{}/agent/{}", folder, name));
      for (const yaml::Entry& section : document.root().entries) {
        for (const yaml::Entry& ending : section.value->entries) {
          for (const yaml::Node* task : ending.value->items) endings[task->text] = ending.key;
        }
      }
    } catch (const InputError&) {
      continue;  // The agent was ended as it wrote.
    }
  }
  return endings;
}

bool ran_out(std::string_view ending) {
  return ending == "LimitsExceeded" || ending == "TimeExceeded" || ending == "ContextWindowExceededError";
}

// Any ending but the model's own is the name of an exception, from the server's side or Docker's.
bool is_mishap(std::string_view ending) {
  return !ending.empty() && ending != "Submitted" && ending != "RepeatedFormatError" && !ran_out(ending);
}

// The harness calls it an error too when a patch does not apply or makes the tests hang.
bool harness_broke(const std::string& log_path) {
  std::ifstream log(log_path);
  if (!log) return false;
  for (std::string line; std::getline(log, line);) {
    if (line.find(">>>>> Patch Apply Failed") != std::string::npos ||
        line.find("Test timed out after") != std::string::npos) {
      return false;
    }
  }
  return true;
}

std::string as_file_name(std::string_view model) {
  return with_all_replaced(model, "/", "__");
}

}  // namespace

json::value json_file_or_null(const std::string& path) {
  try {
    return try_parse_json(read_text_file(path, max_tool_file_bytes)).value_or(nullptr);
  } catch (const InputError&) {
    return nullptr;
  }
}

std::set<std::string> texts_in(const json::value& document, std::string_view list) {
  std::set<std::string> texts;
  for (const json::value& item : array_member(document, list)) {
    if (item.is_string()) texts.emplace(item.get_string());
  }
  return texts;
}

bool is_task_id(std::string_view id) {
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.';
  };
  return !id.empty() && id.front() != '.' && std::ranges::all_of(id, allowed);
}

std::set<std::string> tasks_begun(const std::string& folder) {
  std::set<std::string> ids = entries_of(folder + "/agent");
  for (const auto& [id, patch] : SwebenchFiles{folder}.patches()) ids.insert(id);
  return ids;
}

std::map<std::string, std::string> SwebenchFiles::patches() const {
  std::map<std::string, std::string> found;
  const json::value predictions = json_file_or_null(folder + "/agent/preds.json");
  if (!predictions.is_object()) return found;
  for (const auto& entry : predictions.get_object()) {
    if (is_task_id(entry.key()))
      found.emplace(entry.key(), string_member(entry.value(), "model_patch").value_or(""));
  }
  return found;
}

std::size_t SwebenchFiles::keep_sound_predictions() const {
  const json::value before = json_file_or_null(folder + "/agent/preds.json");
  auto endings = agent_endings(folder);
  json::object kept;
  for (const auto& [id, patch] : patches()) {
    if (!is_mishap(endings[id])) kept[id] = before.at(id);
  }
  // The harness would take its verdict on an earlier patch for the new one's.
  std::error_code ignored;
  for (const std::string& id : entries_of(test_logs())) {
    if (!kept.contains(id)) std::filesystem::remove_all(test_logs() + "/" + id, ignored);
  }
  std::filesystem::remove(report_path(), ignored);
  write_file(folder + "/agent/preds.json", compact_json(kept));
  return kept.size();
}

std::string SwebenchFiles::write_predictions() const {
  std::string lines;
  for (const auto& [id, patch] : patches()) {
    lines += compact_json(
        json::object{{"instance_id", id}, {"model_name_or_path", model}, {"model_patch", patch}});
    lines += '\n';
  }
  std::string path = folder + "/predictions.jsonl";
  write_file(path, lines);
  return path;
}

std::string SwebenchFiles::test_logs() const {
  return fmt::format("{}/logs/run_evaluation/{}/{}", folder, run_id, as_file_name(model));
}

std::size_t SwebenchFiles::tasks_tested() const {
  std::error_code absent;
  return static_cast<std::size_t>(std::ranges::count_if(entries_of(test_logs()), [&](const std::string& id) {
    return std::filesystem::exists(fmt::format("{}/{}/report.json", test_logs(), id), absent);
  }));
}

std::string SwebenchFiles::report_path() const {
  return fmt::format("{}/{}.{}.json", folder, as_file_name(model), run_id);
}

Result SwebenchFiles::result(std::size_t tasks) const {
  const json::value report = json_file_or_null(report_path());
  const auto submitted = number_member(report, "submitted_instances");
  const auto resolved = number_member(report, "resolved_instances");
  const auto total = static_cast<double>(tasks);
  const std::string see_log = fmt::format("see {}/harness.log", printable(folder));
  if (!submitted || !resolved || *resolved < 0 || *resolved > *submitted)
    throw Failure("the harness left no readable report at " + printable(report_path()), see_log);
  if (*submitted != total)
    throw Failure(fmt::format("the harness's report is of {} tasks, not of {}", *submitted, tasks), see_log);

  const auto resolved_ids = texts_in(report, "resolved_ids"), error_ids = texts_in(report, "error_ids");
  auto endings = agent_endings(folder);
  Result result;
  std::uint32_t errors = 0, truncated = 0;
  for (auto& [id, patch] : patches()) {
    const std::string& ending = endings[id];
    const bool correct = resolved_ids.contains(id);
    json::object judgement{{"correct", correct}, {"truncated", ran_out(ending)}, {"finish_reason", ending}};
    const std::string log = fmt::format("{}/{}/run_instance.log", test_logs(), id);
    if (!correct && is_mishap(ending)) {
      judgement["cause"] = "agent";
      judgement["error"] = "the agent ended with " + ending;
    } else if (error_ids.contains(id) && harness_broke(log)) {
      judgement["cause"] = "harness";
      judgement["error"] = "the harness could not run the tests";
    }
    if (judgement.contains("error")) ++errors;
    if (ran_out(ending)) ++truncated;
    result.items.push_back(
        {static_cast<std::uint32_t>(result.items.size()), id, std::move(patch), std::move(judgement)});
  }

  records::Evaluation& evaluation = result.evaluation;
  const double share = *resolved / total;
  evaluation.task = "swebench_lite";
  evaluation.total = static_cast<std::uint32_t>(tasks);
  evaluation.resolved = static_cast<std::uint32_t>(*resolved);
  evaluation.truncated = truncated;
  evaluation.errors = errors;
  evaluation.complete = errors == 0;
  evaluation.score = share;
  evaluation.score_stderr = std::sqrt(share * (1 - share) / total);
  return result;
}

}  // namespace wattmark::eval
