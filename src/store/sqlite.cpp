#include "store/sqlite.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <cctype>
#include <chrono>
#include <filesystem>
#include <thread>

#include "base/stop_signalled.hpp"

namespace wattmark::store {
namespace {

std::string file_uri(const std::string& path) {
  std::string uri = "file://";
  for (const unsigned char c : std::filesystem::absolute(path).string()) {
    uri +=
        std::isalnum(c) != 0 || c == '/' ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return uri;
}

// A command that was told to stop still has results to keep, so it outwaits another's ordinary write.
int keep_waiting_for_lock(void* /*context*/, int pauses) {
  constexpr std::chrono::milliseconds pause(5);
  if (pauses * pause >= std::chrono::seconds(stop_signalled() ? 3 : writer_wait_s)) return 0;
  std::this_thread::sleep_for(pause);
  return 1;
}

// SQLite's own checkpoint leaves others free to write. Before 3.51.3, one that restarts the log at that
// moment can lose committed rows (the "WAL-reset bug"). So a second connection holds the write lock
// meanwhile.
int checkpoint_alone(void* /*context*/, sqlite3* database, const char* schema, int pages_in_log) {
  constexpr int pages_per_checkpoint = 1000;  // SQLite's default.
  if (pages_in_log < pages_per_checkpoint) return SQLITE_OK;
  sqlite3* guard = nullptr;
  // If another writer has the lock, the checkpoint falls to that one.
  if (sqlite3_open_v2(sqlite3_db_filename(database, schema), &guard, SQLITE_OPEN_READWRITE, nullptr) ==
          SQLITE_OK &&
      sqlite3_exec(guard, "BEGIN IMMEDIATE", nullptr, nullptr, nullptr) == SQLITE_OK) {
    sqlite3_wal_checkpoint(database, schema);
  }
  sqlite3_close(guard);
  return SQLITE_OK;  // The commit stands either way.
}

}  // namespace

Sqlite::Sqlite(const std::string& path, Mode mode) : Database(path), handle_(nullptr, sqlite3_close_v2) {
  // Even a reader asks for write access, which SQLite drops if it must: only so can it remove the log's
  // side files when it is the last to close.
  const int access = mode == Mode::frozen ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
  const int flags =
      access | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX | (mode == Mode::create ? SQLITE_OPEN_CREATE : 0);
  const std::string uri = file_uri(name()) + (mode == Mode::frozen ? "?immutable=1" : "");
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(uri.c_str(), &opened, flags, nullptr);
  handle_.reset(opened);
  if (status != SQLITE_OK) fail();
  sqlite3_busy_handler(opened, keep_waiting_for_lock, nullptr);
  sqlite3_wal_hook(opened, checkpoint_alone, nullptr);
}

bool Sqlite::write_protected() const {
  return sqlite3_db_readonly(handle_.get(), "main") == 1;
}

std::string Sqlite::first_bytes(std::size_t count) const {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  std::string bytes(count, '\0');
  const int status = file->pMethods->xRead(file, bytes.data(), static_cast<int>(count), 0);
  if (status != SQLITE_OK && status != SQLITE_IOERR_SHORT_READ) {
    throw Failure(fmt::format("cannot read the store {}: {}", name(), sqlite3_errstr(status)));
  }
  return bytes;
}

void Sqlite::execute(const std::string& script) {
  if (sqlite3_exec(handle_.get(), script.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) fail();
}

std::int64_t Sqlite::changes() const {
  return sqlite3_total_changes64(handle_.get());
}

std::size_t Sqlite::stored_version() {
  return static_cast<std::size_t>(integer("PRAGMA user_version"));
}

void Sqlite::migrate_to(std::size_t version, const std::string& script) {
  execute(script);
  execute(fmt::format("PRAGMA user_version = {}", version));
}

std::vector<std::string> Sqlite::integrity_faults() {
  std::vector<std::string> faults;
  Statement rows(*this, "SELECT * FROM pragma_integrity_check(20) WHERE integrity_check <> 'ok'");
  while (rows.next_row()) rows.read(faults.emplace_back());
  return faults;
}

void Sqlite::begin(Transaction kind) {
  if (kind == Transaction::read) {
    execute("BEGIN");
    return;
  }
  execute(kind == Transaction::synced ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
  execute("BEGIN IMMEDIATE");
}

void Sqlite::roll_back() noexcept {
  // After some errors SQLite has rolled back already, and this fails harmlessly.
  sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Sqlite::use_write_ahead_log() {
  // The switch upgrades a read lock, for which SQLite does not wait by itself.
  for (int waited_ms = 0;; waited_ms += sqlite3_sleep(10)) {
    const int status = sqlite3_exec(handle_.get(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
    if (status == SQLITE_OK) return;
    if (status != SQLITE_BUSY || waited_ms >= 2'000) fail();
  }
}

BadStore Sqlite::damaged(std::string_view detail) const {
  return {{name()},
          fmt::format("the store is damaged ({})", detail),
          "restore it from a copy or salvage it with sqlite3's .recover; until then, give --db another file"};
}

void Sqlite::fail() const {
  const std::string detail = sqlite3_errmsg(handle_.get());
  const std::string problem = fmt::format("cannot use the store {}: {}", name(), detail);
  for (const int code : {SQLITE_IOERR_LOCK, SQLITE_IOERR_RDLOCK, SQLITE_IOERR_CHECKRESERVEDLOCK,
                         SQLITE_IOERR_SHMLOCK, SQLITE_IOERR_SHMMAP, SQLITE_PROTOCOL}) {
    if (sqlite3_extended_errcode(handle_.get()) == code) {
      throw Failure(problem,
                    "its disk cannot lock or map files, as some shared ones cannot; give --db a file on a "
                    "local disk, or a PostgreSQL URL");
    }
  }
  switch (sqlite3_errcode(handle_.get())) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_ERROR:  // Our SQL is fixed, so a table or column has gone.
      throw damaged(detail);
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
      throw BadStore({name()}, "cannot open the store: " + detail,
                     "check the permissions of the file and its folder, or give --db another file");
    case SQLITE_BUSY:
      throw Failure(problem, "end the other program's transaction on it, or give --db another file");
    case SQLITE_FULL:
    case SQLITE_IOERR:
      throw Failure(problem, "check that its disk has room and works; earlier results are kept");
    default:
      throw Failure(problem);
  }
}

class Sqlite::Prepared final : public Cursor {
 public:
  Prepared(const Sqlite& database, const std::string& sql)
      : database_(database), handle_(nullptr, sqlite3_finalize) {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(database.handle_.get(), sql.c_str(), -1, &prepared, nullptr) != SQLITE_OK)
      database.fail();
    handle_.reset(prepared);
  }

  void bind(int parameter, const Value& value) override {
    if (bound(parameter + 1, value) != SQLITE_OK) database_.fail();
  }

  bool step() override {
    if (sqlite3_step(handle_.get()) == SQLITE_ROW) return true;
    if (sqlite3_reset(handle_.get()) != SQLITE_OK) database_.fail();
    return false;
  }

  int columns() const override { return sqlite3_column_count(handle_.get()); }

  Value column(int index) const override {
    sqlite3_stmt* row = handle_.get();
    const int type = sqlite3_column_type(row, index);
    if (type == SQLITE_NULL) return {};
    if (type == SQLITE_INTEGER) return std::int64_t{sqlite3_column_int64(row, index)};
    if (type == SQLITE_FLOAT) return sqlite3_column_double(row, index);
    const auto* start = static_cast<const char*>(sqlite3_column_blob(row, index));
    const std::string_view bytes(start, static_cast<std::size_t>(sqlite3_column_bytes(row, index)));
    return type == SQLITE_TEXT ? Value(bytes) : Value(Blob{bytes});
  }

 private:
  // A null pointer would bind NULL.
  static const char* start_of(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

  int bound(int place, const Value& value) {
    sqlite3_stmt* to = handle_.get();
    if (const auto* integer = std::get_if<std::int64_t>(&value))
      return sqlite3_bind_int64(to, place, *integer);
    if (const auto* text = std::get_if<std::string_view>(&value))
      return sqlite3_bind_text64(to, place, start_of(*text), text->size(), SQLITE_STATIC, SQLITE_UTF8);
    if (const auto* blob = std::get_if<Blob>(&value))
      return sqlite3_bind_blob64(to, place, start_of(blob->bytes), blob->bytes.size(), SQLITE_STATIC);
    if (const auto* real = std::get_if<double>(&value)) return sqlite3_bind_double(to, place, *real);
    return sqlite3_bind_null(to, place);
  }

  const Sqlite& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

std::unique_ptr<Cursor> Sqlite::prepare(const std::string& sql, int /*rows_per_fetch*/) {
  // OR FAIL spares SQLite a journal for each statement; the transaction undoes a failure.
  constexpr std::string_view insert = "INSERT INTO";
  return std::make_unique<Prepared>(
      *this, sql.starts_with(insert) ? "INSERT OR FAIL INTO" + sql.substr(insert.size()) : sql);
}

}  // namespace wattmark::store
