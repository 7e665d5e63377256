#include "store/schema.hpp"

#include <fmt/core.h>

#include <array>
#include <filesystem>

namespace wattmark::store {
namespace {

constexpr std::string_view sqlite_magic = "SQLite format 3";
constexpr std::size_t application_id_offset = 68;
constexpr std::string_view application_id = "WtMk";

constexpr const char* version_1 = R"sql(
PRAGMA application_id = 0x57744D6B;

CREATE TABLE points (
  id            INTEGER PRIMARY KEY AUTOINCREMENT,
  case_name     TEXT NOT NULL,
  started_at_ns INTEGER NOT NULL,  -- Since 1970, UTC. All other times count from here.
  deployment    TEXT NOT NULL,     -- JSON, like the next four.
  workload      TEXT NOT NULL,
  pressure      TEXT NOT NULL,
  plan          TEXT NOT NULL,
  summary       TEXT               -- NULL if the point was never finished.
);

CREATE TABLE requests (
  id                    INTEGER PRIMARY KEY,  -- point_id << 40, plus a count: a point's rows lie together.
  point_id              INTEGER NOT NULL,
  request_index         INTEGER NOT NULL,
  conversation          INTEGER NOT NULL,
  agent                 INTEGER NOT NULL,
  turn                  INTEGER NOT NULL,
  warm_up               INTEGER NOT NULL,
  due_ns                INTEGER NOT NULL,
  sent_ns               INTEGER NOT NULL,
  ended_ns              INTEGER NOT NULL,
  first_answer_ns       INTEGER,
  http_status           INTEGER,
  cause                 TEXT NOT NULL,
  error                 TEXT NOT NULL,
  finish_reason         TEXT NOT NULL,
  asked_input_tokens    INTEGER,
  asked_output_tokens   INTEGER,
  planned_cached_tokens INTEGER NOT NULL,
  input_tokens          INTEGER,
  output_tokens         INTEGER,
  cached_tokens         INTEGER,
  send_lag_ns           INTEGER NOT NULL,
  read_lag_ns           INTEGER NOT NULL,
  merged_chunks         INTEGER NOT NULL,
  stamp_error_ns        INTEGER NOT NULL,
  new_connection        INTEGER NOT NULL,
  outcome               TEXT NOT NULL,
  token_source          TEXT NOT NULL,
  chunks                INTEGER NOT NULL,
  first_chunk_ns        INTEGER,
  last_chunk_ns         INTEGER,
  chunk_gaps            BLOB  -- Nanoseconds, as zigzag LEB128.
);

CREATE TABLE series (
  id       INTEGER PRIMARY KEY,
  point_id INTEGER NOT NULL,
  name     TEXT NOT NULL,
  labels   TEXT NOT NULL
);
CREATE INDEX series_by_point ON series (point_id);

CREATE TABLE samples (
  series_id INTEGER NOT NULL,
  position  INTEGER NOT NULL,
  at_ns     INTEGER NOT NULL,
  value     REAL,  -- NULL if the reading was not a number.
  PRIMARY KEY (series_id, position)
) WITHOUT ROWID;
)sql";

}  // namespace

Migrations migrations() {
  static constexpr std::array all{version_1};
  return all;
}

std::size_t schema_version(const Connection& connection, Migrations known) {
  const auto version = static_cast<std::size_t>(connection.integer("PRAGMA user_version"));
  if (version <= known.size()) return version;
  throw InputError(
      {connection.path()},
      fmt::format("a newer wattmark wrote this store: its schema is version {}, and this one knows up to {}",
                  version, known.size()),
      "upgrade wattmark, or give --db another file");
}

void migrate(const Connection& connection, Migrations known) {
  if (schema_version(connection, known) == known.size()) return;
  connection.transaction([&] {
    // Asked again under the lock, since another process may have got here first.
    for (const char* script : known.subspan(schema_version(connection, known))) connection.execute(script);
    connection.execute(fmt::format("PRAGMA user_version = {}", known.size()));
  });
}

void refuse_foreign_file(const Connection& connection) {
  std::error_code unknown;
  if (std::filesystem::file_size(connection.path(), unknown) == 0) return;
  const std::string header = connection.first_bytes(application_id_offset + application_id.size());
  const bool is_sqlite = header.starts_with(sqlite_magic);
  if (is_sqlite && header.ends_with(application_id)) return;
  throw InputError({connection.path()},
                   is_sqlite ? "this is another program's SQLite database, not a wattmark store"
                             : "this file is not a wattmark store",
                   "give --db a store's path, or a new one; the file was left as it is");
}

}  // namespace wattmark::store
