#include <fmt/core.h>
#include <mntent.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <memory>

#include "setup/checks.hpp"
#include "setup/kernel_files.hpp"
#include "store/location.hpp"
#include "store/opening.hpp"
#include "store/postgres.hpp"
#include "store/schema.hpp"
#include "store/sqlite.hpp"

namespace wattmark::setup {
namespace {

using Path = std::filesystem::path;

// A reader would bring a file up to date from its log, so a file is opened frozen. Null if there is none yet.
std::unique_ptr<store::Database> open_untouched(const std::string& location) {
  if (store::is_postgres(location)) return store::connect_to_postgres(location, store::Access::read_only);
  std::error_code unknown;
  const std::filesystem::file_status status = std::filesystem::status(location, unknown);
  const bool is_plain_path = Path(location).has_filename() && location.find("://") == std::string::npos &&
                             store::display_location(location) == location;
  if (is_plain_path && status.type() == std::filesystem::file_type::not_found) return nullptr;
  if (is_plain_path && std::filesystem::is_regular_file(status)) {
    constexpr std::size_t header_bytes = 100;
    auto file = std::make_unique<store::Sqlite>(location, store::Sqlite::Mode::frozen);
    if (std::filesystem::is_empty(location) || store::has_store_header(file->first_bytes(header_bytes)))
      return file;
  }
  return store::open_for_reading(location);  // It is no store, and this says why.
}

// Returns its schema's version: 0 if nothing has been stored yet, or if it is too new.
std::size_t check_schema(store::Database& database, const Tell& tell) {
  std::size_t version = 0;
  try {
    version = store::schema_version(database);
  } catch (const InputError& error) {
    tell({"version", Status::failed, error.problem(), error.remedy()});
    return 0;
  }
  const std::size_t newest = store::migrations().size();
  if (version == 0) {
    tell({"version", Status::ok, "it is empty; the first result sets it up"});
  } else if (version < newest) {
    tell({"version", Status::warning,
          fmt::format("schema {}; the next write takes it to {}, which older releases cannot open", version,
                      newest),
          "to keep a copy for them, run `wattmark db backup` first"});
  } else {
    tell({"version", Status::ok, fmt::format("schema {}, the newest", version)});
  }
  return version;
}

Finding role_may_write(store::Database& server, bool has_tables) {
  if (server.integer("SELECT pg_is_in_recovery() OR current_setting('transaction_read_only') = 'on'") != 0) {
    return {"writable", Status::failed, "the server is a standby, or the session is read-only",
            "connect to the primary, without default_transaction_read_only"};
  }
  const bool may =
      server.integer(
          has_tables
              ? "SELECT has_table_privilege('points', 'INSERT') AND has_table_privilege('points', 'UPDATE')"
              : "SELECT coalesce(has_schema_privilege(current_schema(), 'CREATE'), false)") != 0;
  const char* deed = has_tables ? "add results" : "create the tables";
  if (may) return {"writable", Status::ok, fmt::format("this role may {}", deed)};
  return {"writable", Status::failed, fmt::format("this role may not {}", deed),
          "grant it that, in a schema that exists, or connect as the store's owner"};
}

// Where the file is, or where its folders would be made.
Path nearest_folder(const Path& file) {
  std::error_code unknown;
  Path folder = file.parent_path();
  while (folder.has_relative_path() && !std::filesystem::exists(folder, unknown))
    folder = folder.parent_path();
  return folder;
}

// SQLite keeps its log beside the file, so the folder counts too.
Finding file_may_be_written(const Path& file, bool exists, const Path& folder) {
  const auto refused = [](const Path& path) {
    const std::string cause = errno_text(errno);
    return Finding{"writable", Status::failed, fmt::format("{}: {}", path.string(), cause),
                   "make it writable, or give --db another path"};
  };
  if (exists && ::access(file.c_str(), W_OK) != 0) return refused(file);
  if (::access((folder / ".").c_str(), W_OK | X_OK) != 0) return refused(folder);
  return {"writable", Status::ok, folder.string()};
}

Finding room_in(const Path& folder, double min_free_gib) {
  std::error_code error;
  const auto free_bytes = static_cast<double>(std::filesystem::space(folder, error).available);
  if (error) return {"room", Status::skipped, error.message()};
  const std::string detail = binary_size(free_bytes) + " free";
  if (free_bytes >= min_free_gib * 0x1p30) return {"room", Status::ok, detail};
  return {"room", Status::failed,
          fmt::format("{}, less than the {} GiB of --min-free-gib", detail, min_free_gib),
          "free some, or give --db a path on another disk"};
}

// Empty if it cannot be told. Of mounts on one folder, the last is on top.
std::string file_system_of(const Path& folder) {
  const std::unique_ptr<FILE, int (*)(FILE*)> mounts(
      ::setmntent(collectors::system_path("/proc/self/mounts").c_str(), "re"), ::endmntent);
  std::string type;
  std::size_t longest = 0;
  while (const mntent* mount = mounts ? ::getmntent(mounts.get()) : nullptr) {
    const std::string place = Path(mount->mnt_dir) / "";
    if (place.size() < longest || !(folder / "").string().starts_with(place)) continue;
    longest = place.size();
    type = mount->mnt_type;
  }
  return type;
}

Finding file_system_use(const Path& folder) {
  constexpr std::array networked{
      "nfs",          "nfs4",         "cifs",       "smb3",           "lustre",
      "gpfs",         "beegfs",       "ceph",       "wekafs",         "panfs",
      "afs",          "9p",           "fuse.sshfs", "fuse.glusterfs", "fuse.ceph-fuse",
      "fuse.juicefs", "fuse.gcsfuse", "fuse.s3fs",  "fuse.rclone"};
  const std::string type = file_system_of(folder);
  if (type.empty()) return {"file_system", Status::skipped, "the mounts cannot be read"};
  if (std::ranges::count(networked, type) == 0) return {"file_system", Status::ok, type};
  return {"file_system", Status::warning,
          type + " is a network file system: if two hosts use the store at once, it can be damaged",
          "use it from one host only, or give --db a path on a local disk or a postgresql:// URL"};
}

}  // namespace

void check_store(const Needs& needs, const Tell& tell) {
  std::unique_ptr<store::Database> database;
  try {
    database = open_untouched(needs.db);
    if (database) database->stored_version();
  } catch (const Error& error) {
    return tell({"opens", Status::failed, store::display_location(needs.db) + ": " + error.problem(),
                 error.remedy()});
  }
  tell({"opens", Status::ok,
        database ? database->name() : needs.db + " is not there yet; the first result makes it"});
  const bool has_tables = database && check_schema(*database, tell) > 0;
  if (store::is_postgres(needs.db)) {
    if (has_tables) database->execute("SELECT max(id) FROM points");
    tell(role_may_write(*database, has_tables));
    return tell({"room", Status::skipped, "a client cannot see the server's disk"});
  }
  const Path file = std::filesystem::weakly_canonical(std::filesystem::absolute(needs.db));
  // Without its log, a file that is being written may look damaged.
  if (has_tables && !std::filesystem::exists(file.string() + "-wal"))
    database->execute("SELECT max(id) FROM points");
  const Path folder = nearest_folder(file);
  tell(file_may_be_written(file, database != nullptr, folder));
  tell(room_in(folder, needs.min_free_gib));
  tell(file_system_use(folder));
}

}  // namespace wattmark::setup
