#include "store/merge.hpp"

#include <set>
#include <tuple>

#include "store/copy_rows.hpp"
#include "store/evaluation_rows.hpp"
#include "store/file_rows.hpp"
#include "store/import_state.hpp"
#include "store/links.hpp"
#include "store/override.hpp"
#include "store/point_merge.hpp"
#include "store/point_rows.hpp"
#include "store/request_rows.hpp"
#include "store/telemetry.hpp"

namespace wattmark::store {
namespace {

class Merger {
 public:
  Merger(Import::State& state, const Store& from, const std::map<std::string, std::string>& tags)
      : state_(state), into_(state.database), store_(from), from_(from.database()), tags_(tags) {}

  Merged run() {
    for (const StoredRun& run : runs(store_)) merge_run(run);
    for (const StoredPoint& point : store_.points(Attempts::all)) count("points", merge_point(point));
    if (!from_.has_version(2)) return merged_;
    for (const StoredSeries& series : all_series(store_)) count("series", merge_series(series));
    for (const StoredEvaluation& evaluation : evaluations(store_, Attempts::all))
      count("evaluations", merge_evaluation(evaluation));
    for (const std::string_view kind : {"source", "log"}) {
      for (const StoredFile& file : select_files(from_, "kind = ?", {kind}))
        count(std::string(kind) + "s", merge_file(kind, file));
    }
    merge_figures();
    merge_reliability();
    // A receipt speaks of the store that it was written for, so it holds here only if the whole run came from
    // there, and their ledger, which stays behind, has not changed it.
    std::set<std::string> corrected;
    for (const LedgerEntry& entry : ledger(store_)) corrected.insert(entry.target.run_id);
    for (const Receipt& receipt : receipts(store_)) {
      const bool whole =
          new_runs_.contains({receipt.run_id, receipt.attempt}) && !corrected.contains(receipt.run_id);
      count("receipts", whole ? Import(state_).put_receipt(receipt) : Change::unchanged);
    }
    return merged_;
  }

 private:
  void count(const std::string& kind, Change change) {
    MergeCounts& counts = merged_.counts[kind];
    ++(change == Change::added     ? counts.added
       : change == Change::updated ? counts.updated
       : change == Change::purged  ? counts.purged
                                   : counts.unchanged);
  }

  bool purged(const std::string& run_id, std::uint32_t attempt) const {
    return is_purged(state_.ledger, run_id, attempt);
  }

  void merge_run(const records::Run& run) {
    const Change change =
        purged(run.id, run.attempt) ? Change::purged : write_run(into_, run, RunWord::mention);
    count("runs", change);
    if (change != Change::added) return;
    new_runs_.emplace(run.id, run.attempt);
    for (const ArtifactProgress& progress : backfill_progress(store_, run.id, run.attempt))
      Import(state_).put_progress(progress);
  }

  std::string column_of(const StoredPoint& point, std::string_view column) const {
    if (!from_.has_version(2)) return {};
    return Statement(from_, fmt::format("SELECT {} FROM points WHERE id = ?", column))
        .bind(point.id)
        .first<std::string>()
        .value_or("");
  }

  std::optional<StoredPoint> counterpart(const records::Point& point, const std::string& source_key) const {
    const std::string key = key_of(point);
    for (const std::string_view wanted : {std::string_view(key), std::string_view(source_key)}) {
      for (const char* column : {"point_key", "source_key"}) {
        for (StoredPoint& stored :
             select_points(into_, fmt::format("t.run_id = ? AND t.attempt = ? AND t.{} = ?", column),
                           {std::string_view(point.run.id), std::int64_t{point.run.attempt}, wanted})) {
          // Two machines' clocks could agree to the nanosecond; their seeds would not.
          if (!point.imported_from.empty() || same_document(stored.plan, point.plan))
            return std::move(stored);
        }
      }
    }
    return std::nullopt;
  }

  Change merge_point(const StoredPoint& theirs) {
    const std::string source_key =
        theirs.imported_from.empty() ? theirs.key : column_of(theirs, "source_key");
    std::optional<records::Point> point = replayed(state_.ledger, theirs);
    if (!point || is_purged(state_.ledger, theirs.run.id, theirs.run.attempt, source_key))
      return Change::purged;

    const std::optional<StoredPoint> mine = counterpart(*point, source_key);
    if (!mine) {
      point->tags.insert(tags_.begin(), tags_.end());
      const PointId id = points_[theirs.id] = insert_point(into_, *point, source_key, true);
      copy_requests(theirs, id);
      write_server_metrics(into_, id, store_.series(theirs.id));
      return Change::added;
    }
    points_[theirs.id] = mine->id;
    if (mine->imported_from.empty()) return Change::unchanged;
    records::Point both = merged_point(*mine, *point);
    both.deployment = mine->deployment;  // Filling in a name would change its key.
    both.summary.verdict = mine->summary.verdict;
    const bool filled = update_point(into_, mine->id, replayed(state_.ledger, both).value_or(both));
    const bool gained_requests = count_requests(into_, mine->id) == 0 && copy_requests(theirs, mine->id);
    return filled || gained_requests ? Change::updated : Change::unchanged;
  }

  bool copy_requests(const StoredPoint& theirs, PointId id) {
    std::vector<records::Request> batch;
    std::int64_t stored = 0;
    const auto flush = [&] {
      request_writer_.append(id, stored, batch);
      stored += std::ssize(batch);
      batch.clear();
    };
    store_.for_each_request(theirs.id, [&](const records::Request& request) {
      batch.push_back(request);
      if (batch.size() == 256) flush();
    });
    flush();
    if (stored == 0) return false;
    update_row(into_, "points", id, {{"requests_sha256", column_of(theirs, "requests_sha256")}});
    merged_.requests += static_cast<std::uint64_t>(stored);
    return true;
  }

  Change link(const Links& links, std::int64_t theirs, std::int64_t mine, Change change) {
    std::vector<PointId> points;
    for (const PointId point : links.points(from_, theirs)) {
      if (points_.contains(point)) points.push_back(points_.at(point));
    }
    return links.add(into_, mine, points) && change == Change::unchanged ? Change::updated : change;
  }

  Change merge_series(const StoredSeries& series) {
    const PointId their_point =
        from_.integer(fmt::format("SELECT recorded_for FROM telemetry WHERE id = {}", series.id));
    if (purged(series.run_id, series.attempt) || (their_point != 0 && !points_.contains(their_point)))
      return Change::purged;
    const PointId point = their_point == 0 ? 0 : points_.at(their_point);
    if (const auto mine = find_row(into_, "telemetry",
                                   {{"run_id", series.run_id},
                                    {"attempt", series.attempt},
                                    {"recorded_for", point},
                                    {"name", series.name}})) {
      const bool same = find_row(into_, "telemetry", {{"id", *mine}, {"sha256", series.sha256}}).has_value();
      return same ? link(telemetry_links, series.id, *mine, Change::unchanged) : Change::unchanged;
    }
    // The blocks go over as they are, so make sure of them first.
    for (std::size_t device = 0; device < series.devices.size(); ++device)
      read_device(store_, series, device);
    const SeriesId id = next_id(into_, "telemetry");
    constexpr std::string_view columns =
        "run_id, attempt, name, collector, sha256, parser_version, samples, skipped_rows, stored_bytes, "
        "devices, sidecars, digest";
    copy_rows(from_,
              fmt::format("SELECT {}, {}, {} FROM telemetry WHERE id = {}", id, point, columns, series.id),
              into_, fmt::format("telemetry (id, recorded_for, {})", columns));
    copy_rows(from_,
              fmt::format("SELECT {}, device, position, bytes FROM telemetry_blocks WHERE telemetry_id = {}",
                          id, series.id),
              into_, "telemetry_blocks");
    return link(telemetry_links, series.id, id, Change::added);
  }

  Change merge_evaluation(StoredEvaluation evaluation) {
    if (!replay_on_evaluation(state_.ledger, evaluation, evaluation.key)) return Change::purged;
    if (find_row(into_, "evaluations",
                 {{"run_id", evaluation.run.id},
                  {"attempt", evaluation.run.attempt},
                  {"evaluation_key", evaluation.key}}))
      return Change::unchanged;
    return write_evaluation(into_, evaluation.key, evaluation, evaluation_items(store_, evaluation.id))
        .change;
  }

  Change merge_file(std::string_view kind, const StoredFile& file) {
    if (purged(file.run_id, file.attempt)) return Change::purged;
    const auto namesakes = select_files(
        into_, "run_id = ? AND attempt = ? AND kind = ? AND name = ?",
        {std::string_view(file.run_id), std::int64_t{file.attempt}, kind, std::string_view(file.name)});
    bool outranked = false;
    for (const StoredFile& mine : namesakes) {
      if (mine.sha256 == file.sha256) return link(file_links, file.id, mine.id, Change::unchanged);
      outranked = outranked || !mine.superseded;
    }
    if (outranked && kind == "log") return Change::unchanged;

    if (!find_row(into_, "files", {{"sha256", file.sha256}})) {
      for (const char* table : {"contents", "content_pieces"}) {
        copy_rows(from_,
                  fmt::format("SELECT * FROM {} WHERE sha256 = (SELECT sha256 FROM files WHERE id = {})",
                              table, file.id),
                  into_, table);
      }
    }
    const std::int64_t id = next_id(into_, "files");
    constexpr std::string_view columns = "run_id, attempt, kind, name, sha256, row_counts";
    copy_rows(from_,
              fmt::format("SELECT {}, {}, {} FROM files WHERE id = {}", id,
                          outranked || file.superseded ? 1 : 0, columns, file.id),
              into_, fmt::format("files (id, superseded, {})", columns));
    return link(file_links, file.id, id, Change::added);
  }

  void merge_figures() {
    Statement rows(from_,
                   "SELECT run_id, attempt, suite, name, occurrence, unit, extra, value, simulated FROM "
                   "figures ORDER BY id");
    while (rows.next_row()) {
      std::string run_id;
      std::uint32_t attempt = 0;
      rows.read(run_id, attempt);
      Fields fields{{"run_id", run_id}, {"attempt", attempt}};
      const auto read = [&](std::initializer_list<const char*> columns) {
        for (const char* column : columns) rows.read(fields.emplace_back(column, std::nullopt).value);
      };
      read({"suite", "name", "occurrence"});
      const Change change = purged(run_id, attempt)              ? Change::purged
                            : find_row(into_, "figures", fields) ? Change::unchanged
                                                                 : Change::added;
      read({"unit", "extra", "value", "simulated"});
      if (change == Change::added) insert_row(into_, "figures", fields);
      count("figures", change);
    }
  }

  void merge_reliability() {
    using Day = std::tuple<std::string, std::string, std::string>;
    std::set<Day> known;
    Day day;
    auto& [origin, hardware, date] = day;
    for (Statement rows(into_, "SELECT DISTINCT origin, hardware, day FROM reliability"); rows.next_row();
         known.insert(day))
      rows.read(origin, hardware, date);
    std::set<std::string> purged_origins;
    for (const StoredRun& run : runs(store_)) {
      if (run.highest && purged(run.id, run.attempt)) purged_origins.insert(reliability_origin(run.id));
    }
    Statement insert(
        into_,
        "INSERT INTO reliability (origin, hardware, day, position, n_success, total) VALUES (?,?,?,?,?,?)");
    for (Statement rows(from_, "SELECT origin, hardware, day, position, n_success, total FROM reliability");
         rows.next_row();) {
      std::int64_t position = 0, n_success = 0, total = 0;
      rows.read(origin, hardware, date, position, n_success, total);
      if (purged_origins.contains(origin)) {
        count("reliability", Change::purged);
        continue;
      }
      if (!known.contains(day)) insert.bind(origin, hardware, date, position, n_success, total).run();
      count("reliability", known.contains(day) ? Change::unchanged : Change::added);
    }
  }

  Import::State& state_;
  Database& into_;
  const Store& store_;
  Database& from_;
  const std::map<std::string, std::string>& tags_;
  RequestWriter request_writer_{into_};
  std::map<PointId, PointId> points_;  // Their ids to ours.
  std::set<std::pair<std::string, std::uint32_t>> new_runs_;
  Merged merged_;
};

}  // namespace

Merged merge(Store& into, const Store& from, const std::map<std::string, std::string>& tags) {
  Merged merged;
  with_import_state(into, [&](Import::State& state) {
    try {
      from.snapshot([&] { merged = Merger(state, from, tags).run(); });
    } catch (const BadStore& error) {
      // It may be either store, and the error says which.
      throw Failure(fmt::format("{}: {}", error.where().file, error.problem()), error.remedy());
    }
  });
  return merged;
}

}  // namespace wattmark::store
