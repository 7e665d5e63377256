#include "store/postgres.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cstdlib>

#include "base/replace.hpp"
#include "base/text.hpp"
#include "store/document.hpp"
#include "store/libpq.hpp"
#include "store/location.hpp"

namespace wattmark::store {
namespace {

constexpr Oid bytea_type = 17, bigint_type = 20, text_type = 25, double_type = 701;
constexpr int binary_format = 1;
constexpr std::int64_t writers_lock = 0x57744D6B;

using PgResult = std::unique_ptr<PGresult, void (*)(PGresult*)>;

std::string in_postgres_words(std::string script) {
  script = with_all_replaced(script, "PRAGMA", "-- PRAGMA");
  script = with_all_replaced(script, " AUTOINCREMENT", "");
  script = with_all_replaced(script, " WITHOUT ROWID", "");
  script = with_all_replaced(script, " INTEGER", " BIGINT");
  script = with_all_replaced(script, " REAL", " DOUBLE PRECISION");
  script = with_all_replaced(script, " BLOB", " BYTEA");
  return with_all_replaced(script, " TEXT", " TEXT COLLATE \"C\"");  // Sorted by bytes, as SQLite does.
}

std::string with_numbered_parameters(const std::string& sql) {
  std::string numbered;
  int count = 0;
  for (const char c : sql) {
    numbered += c == '?' ? '$' : c;
    if (c == '?') numbered += std::to_string(++count);
  }
  return numbered;
}

std::string big_endian(std::uint64_t bits) {
  std::string bytes(8, '\0');
  for (std::size_t i = 8; i-- > 0; bits >>= 8) bytes[i] = static_cast<char>(bits);
  return bytes;
}

std::int64_t from_big_endian(std::string_view bytes) {
  std::uint64_t bits = !bytes.empty() && static_cast<unsigned char>(bytes[0]) >= 0x80 ? ~std::uint64_t{0} : 0;
  for (const char byte : bytes) bits = bits << 8 | static_cast<unsigned char>(byte);
  return static_cast<std::int64_t>(bits);
}

struct PgParameter {
  Oid type = 0;  // 0 for NULL.
  std::string bytes;
};

PgParameter parameter_of(const Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value))
    return {bigint_type, big_endian(static_cast<std::uint64_t>(*integer))};
  if (const auto* real = std::get_if<double>(&value))
    return {double_type, big_endian(std::bit_cast<std::uint64_t>(*real))};
  if (const auto* blob = std::get_if<Blob>(&value)) return {bytea_type, std::string(blob->bytes)};
  if (const auto* text = std::get_if<std::string_view>(&value)) {
    // PostgreSQL's text cannot hold a NUL or a byte that is not UTF-8.
    return {text_type, with_all_replaced(valid_utf8(*text), std::string_view("\0", 1), "\uFFFD")};
  }
  return {};
}

class Postgres final : public Database {
 public:
  Postgres(const std::string& url, Access access)
      : Database(display_location(url)), access_(access), connection_(nullptr, pq().finish) {
    const std::size_t scheme_end = url.find(':');
    const std::string normal = lowered(url.substr(0, scheme_end)) + url.substr(scheme_end);
    // libpq's own complaints about a URL quote it, password and all.
    PQconninfoOption* parsed = name().ends_with("…") ? nullptr : pq().conninfoParse(normal.c_str(), nullptr);
    if (parsed == nullptr) {
      throw InputError(
          "the PostgreSQL URL cannot be read",
          "write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with %40, %2F, %3F and %25 for any "
          "@, /, ? or % in a name or password; or leave the password to PGPASSWORD or ~/.pgpass");
    }
    pq().conninfoFree(parsed);
    // What comes before the URL is a default, and what comes after it is fixed.
    const std::array<const char*, 5> keys{"connect_timeout", "fallback_application_name", "dbname",
                                          "client_encoding", nullptr};
    const char* timeout_s = std::getenv("PGCONNECT_TIMEOUT");
    const std::array<const char*, 5> values{timeout_s != nullptr ? timeout_s : "10", "wattmark",
                                            normal.c_str(), "UTF8", nullptr};
    connection_.reset(pq().connectdbParams(keys.data(), values.data(), 1));
    if (!connected()) {
      throw Failure(fmt::format("cannot connect to the store {}: {}", name(), last_error()),
                    "check the URL and the password, that the server runs, and that the database exists "
                    "(`createdb` makes one)");
    }
    pq().setNoticeProcessor(
        connection_.get(), [](void*, const char*) {}, nullptr);
  }

  BadStore damaged(std::string_view detail) const override {
    return {{name()},
            fmt::format("the store is damaged ({})", detail),
            "restore a backup into an empty database with `wattmark db backup`"};
  }

  void execute(const std::string& script) override {
    send([&] { return pq().exec(connection_.get(), script.c_str()); });
  }

  std::int64_t changes() const override { return changes_; }

  std::size_t stored_version() override {
    const std::int64_t marked = integer(
        "SELECT count(*) FROM pg_tables "
        "WHERE tablename = 'wattmark_schema' AND schemaname = ANY (current_schemas(false))");
    return marked == 0 ? 0 : static_cast<std::size_t>(integer("SELECT max(version) FROM wattmark_schema"));
  }

  void migrate_to(std::size_t version, const std::string& script) override {
    if (version == 1) execute("CREATE TABLE wattmark_schema (version BIGINT PRIMARY KEY)");
    execute(in_postgres_words(script));
    execute(fmt::format("INSERT INTO wattmark_schema VALUES ({})", version));
  }

  // Its files are the server's to check.
  std::vector<std::string> integrity_faults() override { return {}; }

 private:
  class Query;

  std::unique_ptr<Cursor> prepare(const std::string& sql, int rows_per_fetch) override;

  void begin(Transaction kind) override {
    if (kind == Transaction::read) {
      execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
      return;
    }
    if (access_ == Access::read_only) throw Failure(fmt::format("the store {} is open for reading", name()));
    execute(fmt::format("BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '{}s'{}",
                        writer_wait_s,
                        kind == Transaction::synced ? "" : "; SET LOCAL synchronous_commit = off"));
    if (kind != Transaction::append) execute(fmt::format("SELECT pg_advisory_xact_lock({})", writers_lock));
  }

  void commit() override {
    // In a failed transaction, COMMIT would roll back and report success.
    if (pq().transactionStatus(connection_.get()) != PQTRANS_INTRANS)
      throw Failure(fmt::format("cannot use the store {}: the transaction was cut short", name()));
    execute("COMMIT");
  }

  void roll_back() noexcept override {
    pq().clear(pq().exec(connection_.get(), "ROLLBACK"));
    in_server_transaction_ = false;
  }

  bool connected() const { return pq().status(connection_.get()) == CONNECTION_OK; }

  std::string last_error() const {
    const std::string_view message = pq().errorMessage(connection_.get());
    return printable(message.substr(0, message.find('\n')));
  }

  PgResult send(const std::function<PGresult*()>& call) {
    PgResult result(call(), pq().clear);
    // A sweep may leave its connection idle for hours. Nothing is written outside a transaction, so between
    // two of them it is safe to connect and ask again.
    if (!connected() && !in_server_transaction_) {
      pq().reset(connection_.get());
      if (connected()) result.reset(call());
    }
    const ExecStatusType status = pq().resultStatus(result.get());
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) fail(result.get());
    in_server_transaction_ = pq().transactionStatus(connection_.get()) != PQTRANS_IDLE;
    if (status == PGRES_COMMAND_OK) changes_ += parse_integer(pq().cmdTuples(result.get())).value_or(0);
    return result;
  }

  [[noreturn]] void fail(const PGresult* result) const {
    const char* state = pq().resultErrorField(result, PG_DIAG_SQLSTATE);
    const char* message = pq().resultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    const std::string_view code = state != nullptr ? state : "";
    const std::string detail = message != nullptr ? printable(message) : last_error();
    const std::string problem = fmt::format("cannot use the store {}: {}", name(), detail);
    if (code == "42P01" || code == "42703" || code.starts_with("XX")) throw damaged(detail);
    if (code == "42P07") {
      throw BadStore({name()}, fmt::format("this database holds another program's tables ({})", detail),
                     "give wattmark a database or a schema of its own; this one was left as it is");
    }
    if (code == "42501" || code == "25006" || code == "3F000") {
      throw BadStore({name()}, "cannot use the store: " + detail,
                     "connect as a role that may do this, to a server and schema that take it");
    }
    if (code == "22P05")
      throw Failure(problem, "use a database made with `createdb --encoding=UTF8 --template=template0`");
    if (code == "55P03") throw Failure(problem, "end the other program's transaction on it, and try again");
    if (code == "53100" || code.starts_with("58"))
      throw Failure(problem, "check that the server's disk has room and works; earlier results are kept");
    throw Failure(problem, connected() ? "" : "check the server and try again; earlier results are kept");
  }

  Access access_;
  std::unique_ptr<PGconn, void (*)(PGconn*)> connection_;
  bool in_server_transaction_ = false;
  std::int64_t changes_ = 0, cursors_ = 0;
};

class Postgres::Query final : public Cursor {
 public:
  Query(Postgres& server, const std::string& sql, int rows_per_fetch)
      : server_(server), sql_(with_numbered_parameters(sql)), rows_per_fetch_(rows_per_fetch) {}

  void bind(int parameter, const Value& value) override {
    parameters_.resize(static_cast<std::size_t>(parameter));
    parameters_.push_back(parameter_of(value));
  }

  bool step() override {
    if (rows_ && ++row_ < pq().ntuples(rows_.get())) return true;
    const bool started = rows_ != nullptr;
    const bool spent = started && (rows_per_fetch_ == 0 || row_ < rows_per_fetch_);
    rows_.reset();
    row_ = 0;
    if (!spent) rows_ = rows_per_fetch_ == 0 ? run(sql_, parameters_) : fetch(started);
    if (rows_ && pq().ntuples(rows_.get()) > 0) return true;
    rows_.reset();
    if (rows_per_fetch_ > 0) server_.execute("CLOSE " + cursor_);
    return false;
  }

  int columns() const override { return pq().nfields(rows_.get()); }

  Value column(int index) const override {
    if (pq().getisnull(rows_.get(), row_, index) != 0) return {};
    const std::string_view bytes(pq().getvalue(rows_.get(), row_, index),
                                 static_cast<std::size_t>(pq().getlength(rows_.get(), row_, index)));
    switch (pq().ftype(rows_.get(), index)) {
      case text_type:
        return bytes;
      case bytea_type:
        return Blob{bytes};
      case double_type:
        return std::bit_cast<double>(from_big_endian(bytes));
      default:  // A truth value or an integer. Queries cast a sum, which would be numeric.
        return from_big_endian(bytes);
    }
  }

 private:
  PgResult fetch(bool started) {
    if (!started) {
      cursor_ = fmt::format("rows_{}", ++server_.cursors_);
      run(fmt::format("DECLARE {} NO SCROLL CURSOR FOR {}", cursor_, sql_), parameters_);
    }
    return run(fmt::format("FETCH {} FROM {}", rows_per_fetch_, cursor_), {});
  }

  PgResult run(const std::string& sql, const std::vector<PgParameter>& parameters) {
    std::vector<Oid> types;
    std::vector<const char*> values;
    std::vector<int> lengths;
    for (const PgParameter& parameter : parameters) {
      types.push_back(parameter.type);
      values.push_back(parameter.type == 0 ? nullptr : parameter.bytes.data());
      lengths.push_back(static_cast<int>(parameter.bytes.size()));
    }
    const std::vector<int> formats(parameters.size(), binary_format);
    return server_.send([&] {
      return pq().execParams(server_.connection_.get(), sql.c_str(), static_cast<int>(parameters.size()),
                             types.data(), values.data(), lengths.data(), formats.data(), binary_format);
    });
  }

  Postgres& server_;
  std::string sql_, cursor_;
  int rows_per_fetch_, row_ = 0;
  std::vector<PgParameter> parameters_;
  PgResult rows_{nullptr, pq().clear};
};

std::unique_ptr<Cursor> Postgres::prepare(const std::string& sql, int rows_per_fetch) {
  return std::make_unique<Query>(*this, sql, rows_per_fetch);
}

}  // namespace

std::unique_ptr<Database> connect_to_postgres(const std::string& url, Access access) {
  return std::make_unique<Postgres>(url, access);
}

}  // namespace wattmark::store
