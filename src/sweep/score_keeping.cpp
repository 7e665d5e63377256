#include "sweep/score_keeping.hpp"

#include <fmt/core.h>

#include "base/folder.hpp"
#include "base/json_fields.hpp"
#include "base/text_file.hpp"
#include "report/eval_view.hpp"

namespace wattmark::sweep {

store::StoredEvaluation keep_score(store::Store& store, const eval::Result& result) {
  store.add_evaluation(result.evaluation, result.items);
  for (store::StoredEvaluation& stored : store::evaluations(store, store::Attempts::all)) {
    if (stored.source_id == result.evaluation.source_id) return std::move(stored);
  }
  throw Failure("the store did not take the evaluation", "see whether its run has been purged");
}

std::optional<store::StoredEvaluation> settling(const eval::Sitting& sitting,
                                                std::span<const store::StoredEvaluation> stored) {
  const std::string key = sitting.key();
  const store::StoredEvaluation* latest = nullptr;
  for (const store::StoredEvaluation& one : stored) {
    if (eval::key_of(one) == key && (latest == nullptr || one.started_at > latest->started_at)) latest = &one;
  }
  if (latest == nullptr || !sitting.gate.faults(*latest).empty()) return std::nullopt;
  return *latest;
}

store::StoredEvaluation keep_in_score_file(const std::string& records_folder, const eval::Result& result) {
  json::object document = records::to_json(result.evaluation);
  json::array& items = document["items"].emplace_array();
  for (const records::EvaluationItem& item : result.items) items.emplace_back(report::item_json(item));
  write_file(fmt::format("{}/eval_results/{}-c{}.json", records_folder, result.evaluation.task,
                         result.evaluation.concurrency.value_or(0)),
             compact_json(document));
  return {result.evaluation};
}

std::vector<std::string> score_files(const std::string& records_folder) {
  std::vector<std::string> files;
  for (const std::string& name : names_if_any(records_folder + "/eval_results")) {
    if (name.ends_with(".json")) files.push_back(fmt::format("{}/eval_results/{}", records_folder, name));
  }
  return files;
}

eval::Result read_score_file(const std::string& path) {
  const json::value document = parse_json(read_text_file(path, 2048 * mebibyte), {path, 1});
  try {
    eval::Result result;
    records::from_json(document, result.evaluation);
    for (const json::value& source : document.at("items").as_array()) {
      records::EvaluationItem& item = result.items.emplace_back();
      fields_from_json(source.at("index"), item.index);
      fields_from_json(source.at("prompt"), item.prompt);
      fields_from_json(source.at("reply"), item.reply);
      fields_from_json(source.at("judgement"), item.judgement);
    }
    return result;
  } catch (const std::exception&) {
    throw InputError({path}, "it does not hold an evaluation", "");
  }
}

}  // namespace wattmark::sweep
