#include "store/point_rows.hpp"

#include <cmath>
#include <limits>

#include "records/point_key.hpp"
#include "store/kept_rows.hpp"

namespace wattmark::store {
namespace {

// JSON has no NaN, and its null would read back as a figure of 0.
std::string summary_text(records::Summary summary) {
  for (auto* figures : {&summary.server_metrics, &summary.other_metrics})
    std::erase_if(*figures, [](const auto& figure) { return !std::isfinite(figure.second); });
  return document_text(to_json(summary));
}

std::string tags_text(const std::map<std::string, std::string>& tags) {
  json::object object;
  for (const auto& [key, value] : tags) object[key] = value;
  return document_text(object);
}

auto with_point_fields(const records::Point& point, bool finished, const auto& use) {
  return use(Fields{{"case_name", valid_utf8(point.case_name)},
                    {"started_at_ns", point.started_at.time_since_epoch()},
                    {"deployment", document_text(to_json(point.deployment))},
                    {"workload", document_text(to_json(point.workload))},
                    {"pressure", document_text(to_json(point.pressure))},
                    {"plan", document_text(point.plan)},
                    {"summary", finished ? std::optional(summary_text(point.summary)) : std::nullopt},
                    {"run_id", point.run.id},
                    {"attempt", point.run.attempt},
                    {"run", point.run.id.empty() ? document_text(to_json(point.run)) : "{}"},
                    {"imported_from", point.imported_from},
                    {"tags", tags_text(point.tags)},
                    {"point_key", key_of(point)}});
}

void read_point(const Database& database, Statement& row, KeptRows<StoredPoint>& kept, std::size_t place) {
  PointId id = 0;
  Duration started_at{};
  std::string case_name, deployment, workload, pressure, plan, summary, run, imported_from, tags;
  row.read(id, case_name, started_at, deployment, workload, pressure, plan, summary, run, imported_from,
           tags);
  const auto parse = [&] {
    StoredPoint point;
    point.id = id;
    point.case_name = case_name;
    point.started_at = WallTime(started_at);
    point.imported_from = imported_from;
    read_documents(database, "point", id, [&] {
      from_json(parse_document(deployment), point.deployment);
      from_json(parse_document(workload), point.workload);
      from_json(parse_document(pressure), point.pressure);
      from_json(parse_document(summary), point.summary);
      from_json(parse_document(run), point.run);
      point.plan = parse_document(plan).as_object();
      const json::value parsed_tags = parse_document(tags);
      for (const auto& tag : parsed_tags.as_object())
        point.tags[std::string(tag.key())] = std::string_view(tag.value().as_string());
    });
    point.key = key_of(point);
    return point;
  };
  kept.set(place, parse, id, case_name, started_at.count(), deployment, workload, pressure, plan, summary,
           run, imported_from, tags);
}

void read_points(Database& database, const std::string& condition, const std::vector<Value>& parameters,
                 KeptRows<StoredPoint>& kept) {
  if (!database.has_version(1)) return kept.end_at(0);
  const char* rest = database.has_version(2)
                         ? "coalesce(r.document, t.run), t.imported_from, t.tags FROM points t "
                           "LEFT JOIN runs r ON r.run_id = t.run_id AND r.attempt = t.attempt"
                         : "'{}', '', '{}' FROM points t";
  Statement rows(database,
                 fmt::format("SELECT t.id, case_name, started_at_ns, deployment, workload, pressure, plan, "
                             "summary, {} WHERE summary IS NOT NULL AND {} ORDER BY t.id",
                             rest, condition));
  for (const Value& parameter : parameters) rows.bind(parameter);
  std::size_t count = 0;
  while (rows.next_row()) read_point(database, rows, kept, count++);
  kept.end_at(count);
}

void read_all_points(Database& database, Attempts attempts, KeptRows<StoredPoint>& kept) {
  if (!database.has_version(2)) attempts = Attempts::all;
  // A point is some kilobytes to move, so growing by steps would be a sixth of the work.
  if (kept.records.empty() && database.has_version(1))
    kept.records.reserve(database.integer("SELECT count(*) FROM points") * 9 / 8);
  read_points(database, attempts_seen(attempts, "points", "later.summary IS NOT NULL"), {}, kept);
}

}  // namespace

std::string key_of(const records::Point& point) {
  if (!point.imported_from.empty()) return records::point_key(point);
  // Measuring again never replaces a point, so what was measured cannot be the key. Migration 2 spells it
  // too.
  return fmt::format("started_at_ns={},case={}", point.started_at.time_since_epoch().count(),
                     valid_utf8(point.case_name));
}

PointId insert_point(Database& database, const records::Point& point, const std::string& source_key,
                     bool finished) {
  return with_point_fields(point, finished, [&](Fields fields) {
    fields.emplace_back("source_key", source_key);
    return insert_row(database, "points", fields);
  });
}

bool update_point(Database& database, PointId id, const records::Point& point) {
  return with_point_fields(point, true,
                           [&](const Fields& fields) { return update_row(database, "points", id, fields); });
}

std::vector<StoredPoint> select_points(Database& database, const std::string& condition,
                                       const std::vector<Value>& parameters) {
  KeptRows<StoredPoint> points;
  read_points(database, condition, parameters, points);
  return std::move(points.records);
}

std::vector<StoredPoint> Store::points(Attempts attempts) const {
  KeptRows<StoredPoint> points;
  read_all_points(database(), attempts, points);
  return std::move(points.records);
}

void reread(const Store& store, KeptRows<StoredPoint>& kept) {
  read_all_points(store.database(), Attempts::highest, kept);
}

std::vector<PointId> points_with_keys(Database& database, const std::string& run_id, std::uint32_t attempt,
                                      std::span<const std::string> keys) {
  std::vector<PointId> points;
  for (const std::string& key : keys) {
    for (const char* column : {"point_key", "source_key"}) {
      if (const auto id =
              find_row(database, "points", {{"run_id", run_id}, {"attempt", attempt}, {column, key}})) {
        points.push_back(*id);
        break;
      }
    }
  }
  return points;
}

void write_server_metrics(Database& database, PointId point, std::span<const records::Series> series) {
  const std::int64_t first = next_id(database, "series");
  const auto id_of = [&](std::size_t place) { return first + static_cast<std::int64_t>(place); };
  insert_rows(database, "series", "id, point_id, name, labels", series.size(),
              [&](Statement& insert, std::size_t i) {
                insert.bind(id_of(i), point, series[i].name, series[i].labels);
              });
  std::size_t total = 0, current = 0, position = 0;
  for (const records::Series& one : series) total += one.samples.size();
  insert_rows(
      database, "samples", "series_id, position, at_ns, value", total, [&](Statement& insert, std::size_t) {
        for (; position == series[current].samples.size(); position = 0) ++current;
        const auto [at, value] = series[current].samples[position];
        insert.bind(id_of(current), position, at, std::isnan(value) ? std::nullopt : std::optional(value));
        ++position;
      });
}

std::vector<records::Series> read_server_metrics(Database& database, PointId point) {
  std::vector<records::Series> all;
  if (!database.has_version(1)) return all;
  database.transaction(Transaction::read, [&] {
    Statement rows(database, "SELECT id, name, labels FROM series WHERE point_id = ? ORDER BY id");
    Statement samples(database, "SELECT at_ns, value FROM samples WHERE series_id = ? ORDER BY position");
    for (rows.bind(point); rows.next_row();) {
      records::Series& one = all.emplace_back();
      std::int64_t id = 0;
      rows.read(id, one.name, one.labels);
      for (samples.bind(id); samples.next_row();) {
        Duration at{};
        std::optional<double> value;
        samples.read(at, value);
        one.samples.push_back({at, value.value_or(std::numeric_limits<double>::quiet_NaN())});
      }
    }
  });
  return all;
}

}  // namespace wattmark::store
