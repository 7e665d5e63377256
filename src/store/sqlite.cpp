#include "store/sqlite.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <cctype>
#include <filesystem>

namespace wattmark::store {
namespace {

constexpr int busy_timeout_ms = 60'000;

std::string file_uri(const std::string& path) {
  std::string uri = "file://";
  for (const unsigned char c : std::filesystem::absolute(path).string()) {
    uri +=
        std::isalnum(c) != 0 || c == '/' ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return uri;
}

}  // namespace

Connection::Connection(std::string path, Mode mode)
    : path_(std::move(path)), handle_(nullptr, sqlite3_close_v2) {
  // Even a reader asks for write access, which SQLite drops if it must: only so can it remove the log's
  // side files when it is the last to close.
  const int access = mode == Mode::frozen ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
  const int flags =
      access | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX | (mode == Mode::create ? SQLITE_OPEN_CREATE : 0);
  const std::string uri = file_uri(path_) + (mode == Mode::frozen ? "?immutable=1" : "");
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(uri.c_str(), &opened, flags, nullptr);
  handle_.reset(opened);
  if (status != SQLITE_OK) fail();
  sqlite3_busy_timeout(opened, busy_timeout_ms);
}

bool Connection::write_protected() const {
  return sqlite3_db_readonly(handle_.get(), "main") == 1;
}

std::string Connection::first_bytes(std::size_t count) const {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  std::string bytes(count, '\0');
  const int status = file->pMethods->xRead(file, bytes.data(), static_cast<int>(count), 0);
  if (status != SQLITE_OK && status != SQLITE_IOERR_SHORT_READ) {
    throw Failure(fmt::format("cannot read the store {}: {}", path_, sqlite3_errstr(status)));
  }
  return bytes;
}

void Connection::execute(const std::string& sql) const {
  if (sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) fail();
}

std::int64_t Connection::integer(const std::string& query) const {
  Statement statement(*this, query);
  std::int64_t value = 0;
  if (statement.next_row()) statement.read(value);
  return value;
}

void Connection::transaction(const std::function<void()>& work) const {
  execute("BEGIN IMMEDIATE");
  try {
    work();
    execute("COMMIT");
  } catch (...) {
    // After some errors SQLite has rolled back already, and this fails harmlessly.
    sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

void Connection::use_write_ahead_log() const {
  // The switch upgrades a read lock, for which SQLite does not wait by itself.
  for (int waited_ms = 0;; waited_ms += sqlite3_sleep(10)) {
    const int status = sqlite3_exec(handle_.get(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
    if (status == SQLITE_OK) return;
    if (status != SQLITE_BUSY || waited_ms >= 2'000) fail();
  }
}

std::int64_t Connection::last_row_id() const {
  return sqlite3_last_insert_rowid(handle_.get());
}

InputError Connection::damaged(std::string_view detail) const {
  return {{path_},
          fmt::format("the store is damaged ({})", detail),
          "restore it from a copy or salvage it with sqlite3's .recover; until then, give --db another file"};
}

void Connection::fail() const {
  const std::string detail = sqlite3_errmsg(handle_.get());
  const std::string problem = fmt::format("cannot use the store {}: {}", path_, detail);
  switch (sqlite3_errcode(handle_.get())) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_ERROR:  // Our SQL is fixed, so a table or column has gone.
      throw damaged(detail);
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
      throw InputError({path_}, "cannot open the store: " + detail,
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

Statement::Statement(const Connection& connection, const std::string& sql)
    : connection_(connection), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(connection.handle_.get(), sql.c_str(), -1, &prepared, nullptr) != SQLITE_OK) {
    connection.fail();
  }
  handle_.reset(prepared);
}

bool Statement::next_row() {
  parameter_ = column_ = 0;
  if (sqlite3_step(handle_.get()) == SQLITE_ROW) return true;
  if (sqlite3_reset(handle_.get()) != SQLITE_OK) connection_.fail();
  return false;
}

void Statement::check_bound(int status) {
  if (status == SQLITE_OK) return;
  parameter_ = 0;
  connection_.fail();
}

void Statement::put(std::nullopt_t) {
  check_bound(sqlite3_bind_null(handle_.get(), ++parameter_));
}

void Statement::put(std::int64_t value) {
  check_bound(sqlite3_bind_int64(handle_.get(), ++parameter_, value));
}

void Statement::put(double value) {
  check_bound(sqlite3_bind_double(handle_.get(), ++parameter_, value));
}

void Statement::put(std::string_view text) {
  const char* start = text.empty() ? "" : text.data();  // A null pointer would bind NULL.
  check_bound(
      sqlite3_bind_text64(handle_.get(), ++parameter_, start, text.size(), SQLITE_STATIC, SQLITE_UTF8));
}

void Statement::put(Blob blob) {
  check_bound(
      sqlite3_bind_blob64(handle_.get(), ++parameter_, blob.bytes.data(), blob.bytes.size(), SQLITE_STATIC));
}

bool Statement::skip_null() {
  if (sqlite3_column_type(handle_.get(), column_) != SQLITE_NULL) return false;
  ++column_;
  return true;
}

void Statement::take(std::int64_t& value) {
  value = sqlite3_column_int64(handle_.get(), column_++);
}

void Statement::take(double& value) {
  value = sqlite3_column_double(handle_.get(), column_++);
}

void Statement::take(std::string& bytes) {
  const auto* start = static_cast<const char*>(sqlite3_column_blob(handle_.get(), column_));
  bytes.assign(start, start + sqlite3_column_bytes(handle_.get(), column_++));
}

}  // namespace wattmark::store
