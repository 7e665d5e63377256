#include "store/catalog.hpp"

#include <utility>

#include "store/file_rows.hpp"
#include "store/point_rows.hpp"
#include "store/run_rows.hpp"

namespace wattmark::store {
namespace {

// Calls `read` at each row, of which a store of version 1 has none.
void for_each_row(const Store& store, const std::string& sql, const std::vector<Value>& parameters,
                  const std::function<void(Statement&)>& read) {
  if (!store.database().has_version(2)) return;
  Statement rows(store.database(), sql);
  for (const Value& parameter : parameters) rows.bind(parameter);
  while (rows.next_row()) read(rows);
}

std::string count_in_run(std::string_view table, std::string_view condition = "1 = 1") {
  return fmt::format("(SELECT count(*) FROM {} t WHERE t.run_id = r.run_id AND t.attempt = r.attempt AND {})",
                     table, condition);
}

std::vector<Receipt> select_receipts(const Store& store, std::string_view condition,
                                     const std::vector<Value>& parameters) {
  std::vector<Receipt> all;
  for_each_row(
      store,
      fmt::format("SELECT id, run_id, attempt, name, document FROM receipts WHERE {} ORDER BY id", condition),
      parameters, [&](Statement& row) {
        Receipt& receipt = all.emplace_back();
        std::int64_t id = 0;
        std::string body;
        row.read(id, receipt.run_id, receipt.attempt, receipt.name, body);
        read_documents(store.database(), "receipt", id,
                       [&] { receipt.body = parse_document(body).as_object(); });
      });
  return all;
}

}  // namespace

std::vector<StoredRun> runs(const Store& store) {
  std::vector<StoredRun> all;
  std::map<std::pair<std::string, std::uint32_t>, RowCounts> counts;
  const std::string sql =
      fmt::format("SELECT id, document, {}, {}, {}, {} FROM runs r ORDER BY run_id, attempt",
                  count_in_run("points", "summary IS NOT NULL"), count_in_run("evaluations"),
                  count_in_run("telemetry"), count_in_run("files", "kind = 'log'"));
  store.snapshot([&] {
    for (const StoredFile& file : select_files(store.database(), "kind = 'source' AND superseded = 0", {})) {
      RowCounts& sum = counts[{file.run_id, file.attempt}];
      sum.failed += file.rows.failed;
      for (const auto& [reason, count] : file.rows.skipped) sum.skipped[reason] += count;
    }
    for_each_row(store, sql, {}, [&](Statement& row) {
      StoredRun run;
      std::int64_t id = 0;
      std::string document;
      row.read(id, document, run.points, run.evaluations, run.series, run.logs);
      read_documents(store.database(), "run", id, [&] { from_json(parse_document(document), run); });
      run.rows = counts[{run.id, run.attempt}];
      if (!all.empty() && all.back().id == run.id) all.back().highest = false;
      all.push_back(std::move(run));
    });
  });
  return all;
}

std::optional<records::Run> find_run(const Store& store, const std::string& id,
                                     std::optional<std::uint32_t> attempt) {
  if (!store.database().has_version(2)) return std::nullopt;
  return read_run(store.database(), id, attempt);
}

std::vector<StoredPoint> points_of_run(const Store& store, const std::string& id, std::uint32_t attempt) {
  if (!store.database().has_version(2)) return id.empty() ? store.points() : std::vector<StoredPoint>();
  return select_points(store.database(), "t.run_id = ? AND t.attempt = ?",
                       {std::string_view(id), std::int64_t{attempt}});
}

std::optional<StoredPoint> point_with_key(const Store& store, const std::string& run_id,
                                          std::uint32_t attempt, const std::string& key) {
  if (!store.database().has_version(2)) return std::nullopt;
  auto found = select_points(store.database(), "t.run_id = ? AND t.attempt = ? AND t.point_key = ?",
                             {std::string_view(run_id), std::int64_t{attempt}, std::string_view(key)});
  if (found.empty()) return std::nullopt;
  return std::move(found.front());
}

std::vector<records::NamedFigure> figures(const Store& store, Attempts attempts) {
  std::vector<records::NamedFigure> all;
  std::int64_t last_run = 0;
  for_each_row(store,
               "SELECT r.id, document, suite, name, unit, extra, value, simulated FROM figures t "
               "JOIN runs r ON r.run_id = t.run_id AND r.attempt = t.attempt WHERE " +
                   attempts_seen(attempts, "figures") + " ORDER BY t.id",
               {}, [&](Statement& row) {
                 records::NamedFigure& figure = all.emplace_back();
                 std::int64_t id = 0;
                 std::string run;
                 row.read(id, run, figure.suite, figure.name, figure.unit, figure.extra, figure.value,
                          figure.simulated);
                 if (std::exchange(last_run, id) == id && all.size() > 1) {
                   figure.run = all[all.size() - 2].run;
                   return;
                 }
                 read_documents(store.database(), "run", id,
                                [&] { from_json(parse_document(run), figure.run); });
               });
  return all;
}

std::vector<records::Reliability> reliability(const Store& store) {
  std::vector<records::Reliability> all;
  for_each_row(
      store,
      "SELECT hardware, day, n_success, total FROM reliability ORDER BY day, hardware, origin, position", {},
      [&](Statement& row) {
        records::Reliability& one = all.emplace_back();
        row.read(one.hardware, one.date, one.n_success, one.total);
      });
  return all;
}

std::vector<Receipt> receipts(const Store& store) {
  return select_receipts(store, "1 = 1", {});
}

std::vector<Receipt> receipts_of_run(const Store& store, const std::string& run_id,
                                     std::optional<std::uint32_t> attempt) {
  return select_receipts(store, "run_id = ? AND attempt BETWEEN ? AND ?",
                         {std::string_view(run_id), std::int64_t{attempt.value_or(0)},
                          std::int64_t{attempt.value_or(UINT32_MAX)}});
}

std::vector<ArtifactProgress> backfill_progress(const Store& store, const std::string& run_id,
                                                std::uint32_t attempt) {
  std::vector<ArtifactProgress> all;
  for_each_row(store,
               "SELECT run_id, attempt, artifact_id, name, state, detail FROM backfill WHERE run_id = ? AND "
               "attempt = ? ORDER BY artifact_id",
               {std::string_view(run_id), std::int64_t{attempt}}, [&](Statement& row) {
                 ArtifactProgress& one = all.emplace_back();
                 row.read(one.run_id, one.attempt, one.artifact_id, one.name, one.state, one.detail);
               });
  return all;
}

}  // namespace wattmark::store
