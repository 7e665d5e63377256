#include "store/evaluation_rows.hpp"

#include "base/sha256.hpp"
#include "records/point_key.hpp"
#include "store/hasher.hpp"
#include "store/kept_rows.hpp"

namespace wattmark::store {
namespace {

void read_evaluations(Database& database, const std::string& condition, const std::vector<Value>& parameters,
                      KeptRows<StoredEvaluation>& kept) {
  if (!database.has_version(2)) return kept.end_at(0);
  Statement rows(database,
                 "SELECT t.id, evaluation_key, t.document, coalesce(r.document, '{}'), "
                 "(SELECT count(*) FROM evaluation_items WHERE evaluation_id = t.id) FROM evaluations t "
                 "LEFT JOIN runs r ON r.run_id = t.run_id AND r.attempt = t.attempt WHERE " +
                     condition + " ORDER BY t.id");
  for (const Value& parameter : parameters) rows.bind(parameter);
  std::size_t count = 0;
  while (rows.next_row()) {
    std::int64_t id = 0;
    std::uint64_t items = 0;
    std::string key, document, run;
    rows.read(id, key, document, run, items);
    const auto parse = [&] {
      StoredEvaluation evaluation;
      evaluation.id = id;
      evaluation.key = key;
      evaluation.items = items;
      read_documents(database, "evaluation", id, [&] {
        from_json(parse_document(document), evaluation);
        from_json(parse_document(run), evaluation.run);
      });
      return evaluation;
    };
    kept.set(count++, parse, id, key, document, run, items);
  }
  kept.end_at(count);
}

}  // namespace

std::string own_evaluation_key(const records::Evaluation& evaluation) {
  return records::evaluation_key(evaluation) +
         ",result=" + sha256_hex(evaluation_text(evaluation)).substr(0, 16);
}

std::string renamed_key(const std::string& key, const records::Evaluation& before,
                        const records::Evaluation& after) {
  return records::evaluation_key(after) +
         key.substr(std::min(key.size(), records::evaluation_key(before).size()));
}

std::string evaluation_text(const records::Evaluation& evaluation) {
  json::object document = to_json(evaluation);
  if (!evaluation.run.id.empty()) document["run"] = nullptr;  // It has a row of its own.
  return document_text(document);
}

Put write_evaluation(Database& database, const std::string& key, const records::Evaluation& evaluation,
                     std::span<const records::EvaluationItem> items) {
  Put put =
      put_row(database, "evaluations",
              {{"run_id", evaluation.run.id}, {"attempt", evaluation.run.attempt}, {"evaluation_key", key}},
              {{"document", evaluation_text(evaluation)}});
  put.key = key;
  if (items.empty()) return put;

  std::vector<std::string> judgements;
  Hasher hasher;
  for (const records::EvaluationItem& item : items) {
    judgements.push_back(document_text(item.judgement));
    hasher.add(document_text(json::array{item.index, item.prompt, item.reply, judgements.back()}));
  }
  if (!update_row(database, "evaluations", put.id, {{"items_sha256", hasher.hex()}})) return put;
  Statement(database, "DELETE FROM evaluation_items WHERE evaluation_id = ?").bind(put.id).run();
  insert_rows(database, "evaluation_items", "evaluation_id, position, item_index, prompt, reply, judgement",
              items.size(), [&](Statement& insert, std::size_t i) {
                insert.bind(put.id, i, items[i].index, items[i].prompt, items[i].reply, judgements[i]);
              });
  if (put.change == Change::unchanged) put.change = Change::updated;
  return put;
}

std::vector<StoredEvaluation> select_evaluations(Database& database, const std::string& condition,
                                                 const std::vector<Value>& parameters) {
  KeptRows<StoredEvaluation> found;
  read_evaluations(database, condition, parameters, found);
  return std::move(found.records);
}

void reread(const Store& store, KeptRows<StoredEvaluation>& kept) {
  read_evaluations(store.database(), attempts_seen(Attempts::highest, "evaluations"), {}, kept);
}

std::vector<StoredEvaluation> evaluations(const Store& store, Attempts attempts) {
  return select_evaluations(store.database(), attempts_seen(attempts, "evaluations"));
}

std::optional<StoredEvaluation> evaluation_with_key(const Store& store, const records::Run& run,
                                                    const std::string& key) {
  auto found =
      select_evaluations(store.database(), "t.run_id = ? AND t.attempt = ? AND t.evaluation_key = ?",
                         {std::string_view(run.id), std::int64_t{run.attempt}, std::string_view(key)});
  if (found.empty()) return std::nullopt;
  return std::move(found.front());
}

std::vector<records::EvaluationItem> evaluation_items(const Store& store, std::int64_t evaluation) {
  Database& database = store.database();
  std::vector<records::EvaluationItem> items;
  if (!database.has_version(2)) return items;
  Statement rows(database,
                 "SELECT item_index, prompt, reply, judgement FROM evaluation_items WHERE evaluation_id = ? "
                 "ORDER BY position");
  for (rows.bind(evaluation); rows.next_row();) {
    records::EvaluationItem& item = items.emplace_back();
    std::string judgement;
    rows.read(item.index, item.prompt, item.reply, judgement);
    read_documents(database, "evaluation", evaluation,
                   [&] { item.judgement = parse_document(judgement).as_object(); });
  }
  return items;
}

}  // namespace wattmark::store
