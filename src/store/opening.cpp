#include "store/opening.hpp"

#include <unistd.h>

#include <filesystem>

#include "base/text.hpp"
#include "store/schema.hpp"

namespace wattmark::store {
namespace {

namespace fs = std::filesystem;

// Whether the file is there.
bool check_location(const std::string& location) {
  const char* remedy = "give --db the path of a file, such as wattmark.db";
  if (location.empty()) throw InputError("the store's path is empty", remedy);
  // A URL may hold a password, so it is not repeated.
  if (location.find("://") != std::string::npos) {
    throw InputError(lowered(location).starts_with("postgres")
                         ? "this release cannot keep results in PostgreSQL"
                         : "the store cannot be a URL",
                     remedy);
  }
  std::error_code error;
  const fs::file_status status = fs::status(location, error);
  if (fs::is_directory(status) || location.ends_with('/'))
    throw InputError({location}, "this is a folder", remedy);
  if (status.type() == fs::file_type::not_found) return false;
  if (error) throw InputError({location}, "cannot open the store: " + error.message(), remedy);
  if (!fs::is_regular_file(status)) throw InputError({location}, "this is not a regular file", remedy);
  return true;
}

// A reader that may not write would fail to make the log's side files, or leave ones that lock the owner out.
// With no log there is no writer, so it can do without them.
bool must_read_frozen(const std::string& location) {
  const fs::path file = fs::canonical(location);
  const bool writable = ::access(file.c_str(), W_OK) == 0 && ::access(file.parent_path().c_str(), W_OK) == 0;
  return !writable && !fs::exists(file.string() + "-wal");
}

}  // namespace

Connection open_for_reading(const std::string& location) {
  if (!check_location(location)) {
    throw InputError(
        {location}, "there is no store here",
        "measure something with `wattmark run` or `wattmark load`, or give --db the store's path");
  }
  Connection connection(location,
                        must_read_frozen(location) ? Connection::Mode::frozen : Connection::Mode::existing);
  refuse_foreign_file(connection);
  connection.execute("PRAGMA query_only = ON");
  schema_version(connection);
  return connection;
}

Connection open_for_writing(const std::string& location) {
  if (!check_location(location)) {
    std::error_code error;
    fs::create_directories(fs::absolute(location).parent_path(), error);
    if (error) {
      throw InputError({location}, "cannot make the store's folder: " + error.message(),
                       "give --db another path");
    }
  }
  Connection connection(location, Connection::Mode::create);
  refuse_foreign_file(connection);
  if (connection.write_protected()) {
    throw InputError({location}, "the store is write-protected",
                     "make it writable, or give --db another file");
  }
  // Large pages make appending cheaper. The log comes last, so that a new file's own header has our mark.
  connection.execute("PRAGMA page_size = 16384");
  migrate(connection);
  // Damage where rows are appended should show now, not after the load has run.
  connection.execute("SELECT max(id) FROM points; SELECT max(id) FROM requests; SELECT max(id) FROM series");
  connection.use_write_ahead_log();
  return connection;
}

}  // namespace wattmark::store
