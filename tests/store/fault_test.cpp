// Fails the first write to disk, then the second, and so on until none is left to fail.

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sqlite3.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdarg>
#include <filesystem>

#include "store/either_store.hpp"
#include "store/ledger.hpp"
#include "store/sqlite.hpp"
#include "store/upkeep.hpp"
#include "support/scratch.hpp"

// SQLite calls these in place of the C library's. No test cuts the power, and waiting for the disk would take
// nine tenths of their time.
extern "C" int fsync(int) {
  return 0;
}
extern "C" int fdatasync(int) {
  return 0;
}

namespace wattmark::store {
namespace {

enum class Fault { disk_full, io_error, crash };

// While it lives, SQLite's writes succeed `allowed` times and then meet the fault.
class FailingDisk {
 public:
  FailingDisk(Fault fault, int allowed) {
    fault_ = fault;
    allowed_ = allowed;
    replace_write(reinterpret_cast<sqlite3_syscall_ptr>(&write_or_fail));
  }
  ~FailingDisk() { replace_write(nullptr); }

  static bool struck() { return allowed_ < 0; }

 private:
  static void replace_write(sqlite3_syscall_ptr call) {
    sqlite3_vfs* vfs = sqlite3_vfs_find(nullptr);
    for (const char* name : {"pwrite", "pwrite64"}) vfs->xSetSystemCall(vfs, name, call);
  }

  static ssize_t write_or_fail(int fd, const void* bytes, std::size_t size, off_t offset) {
    if (--allowed_ >= 0) return ::pwrite(fd, bytes, size, offset);
    // A crash leaves half of its write behind.
    if (fault_ == Fault::crash) ::_exit(::pwrite(fd, bytes, size / 2, offset) < 0 ? 2 : 1);
    errno = fault_ == Fault::disk_full ? ENOSPC : EIO;
    return -1;
  }

  static inline Fault fault_;
  static inline int allowed_;
};

constexpr std::size_t batch_size = 20;

// The calls that store one point, each to be made until it succeeds.
std::vector<std::function<void()>> steps_of_a_point(std::optional<Store>& store, const std::string& path) {
  return {[&] { store.emplace(path, Access::write); },
          [&] { store->begin_point(sample_point("new")); },
          [&] { store->add_requests(sample_requests(batch_size)); },
          [&] {
            store->add_series(std::vector<records::Series>{{"s", "", {{Duration(1), 2}}}});
          },
          [&] { store->finish_point(sample_point("new")); },
          [&] { store.reset(); }};
}

void store_new_point(const std::string& path) {
  std::optional<Store> store;
  for (const auto& step : steps_of_a_point(store, path)) step();
}

// Returns how many finished points there are, having checked that each is whole.
std::size_t whole_points(const std::string& path) {
  const Store store(path, Access::read_only);
  for (const StoredPoint& point : store.points()) {
    EXPECT_EQ(text_of(point), text_of(sample_point("new")));
    EXPECT_EQ(raw_records(store, point.id).size(), batch_size + 1);
  }
  EXPECT_EQ(Sqlite(path, Sqlite::Mode::existing)
                .integer("SELECT count(*) FROM pragma_integrity_check WHERE integrity_check != 'ok'"),
            0);
  return store.points().size();
}

// `attempt` gets a store with `kept` points and the writes to allow, and says whether the fault struck.
void for_each_write(std::initializer_list<std::size_t> points_kept,
                    const std::function<bool(const std::string&, std::size_t, int)>& attempt) {
  for (const std::size_t kept : points_kept) {
    const testing::Scratch scratch;
    const std::string start = scratch.write("start.db", "");
    if (kept > 0) store_new_point(start);
    int allowed = 0;
    for (bool struck = true; struck; ++allowed) {
      SCOPED_TRACE(fmt::format("{} points kept, {} writes allowed", kept, allowed));
      const std::string path = scratch.path(std::to_string(allowed) + ".db");
      std::filesystem::copy_file(start, path);
      struck = attempt(path, kept, allowed);
    }
    EXPECT_GT(allowed, 10) << "the fault was not injected";
  }
}

void expect_retry_to_succeed(Fault fault, std::initializer_list<std::size_t> points_kept) {
  for_each_write(points_kept, [&](const std::string& path, std::size_t kept, int allowed) {
    std::optional<FailingDisk> disk(std::in_place, fault, allowed);
    std::optional<Store> store;
    for (const auto& step : steps_of_a_point(store, path)) {
      try {
        step();
      } catch (const Failure& failure) {
        EXPECT_NE(failure.remedy().find("disk"), std::string::npos) << failure.what();
        disk.reset();
        EXPECT_EQ(whole_points(path), kept);
        step();
      }
    }
    disk.reset();
    EXPECT_EQ(whole_points(path), kept + 1);
    return FailingDisk::struck();
  });
}

TEST(StoreFaults, AFullDiskChangesNothingAndARetrySucceeds) {
  expect_retry_to_succeed(Fault::disk_full, {0, 1});
}

// It differs from a full disk only in its code, so the many writes that create a store are not repeated.
TEST(StoreFaults, AWriteErrorChangesNothingAndARetrySucceeds) {
  expect_retry_to_succeed(Fault::io_error, {1});
}

TEST(StoreFaults, ACrashLeavesTheOldStateOrTheNew) {
  for_each_write({0, 1}, [](const std::string& path, std::size_t kept, int allowed) {
    const pid_t child = ::fork();
    if (child == 0) {
      const FailingDisk disk(Fault::crash, allowed);
      store_new_point(path);
      ::_exit(0);
    }
    int status = 0;
    EXPECT_EQ(::waitpid(child, &status, 0), child);
    EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) <= 1);

    const std::size_t survivors = whole_points(path);
    EXPECT_TRUE(survivors == kept + 1 || (survivors == kept && status != 0)) << survivors;
    store_new_point(path);
    EXPECT_EQ(whole_points(path), survivors + 1);
    return WIFEXITED(status) && WEXITSTATUS(status) == 1;
  });
}

// A server's disk cannot be reached from here, so each statement that writes counts down to its fault
// instead. A sequence keeps its count through a rollback.
void set_server_fault(Database& server, Fault fault, int allowed) {
  std::string script = fmt::format(
      "CREATE SEQUENCE IF NOT EXISTS writes; ALTER SEQUENCE writes RESTART;"
      "CREATE OR REPLACE FUNCTION strike() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
      "IF nextval('writes') = {} THEN {}; END IF; RETURN NULL; END $$;",
      allowed + 1,
      fault == Fault::crash ? "PERFORM pg_terminate_backend(pg_backend_pid()); PERFORM pg_sleep(60)"
                            : "RAISE disk_full");
  if (allowed == 0) {
    for (const std::string& table : tables_of(migrations()))
      script += fmt::format(
          "CREATE OR REPLACE TRIGGER fault AFTER INSERT OR UPDATE OR DELETE ON {} EXECUTE FUNCTION strike();",
          table);
  }
  server.execute(script);
}

// Whether the change went through.
bool survives(Store& store, const std::function<void(Store&)>& change) {
  try {
    change(store);
    return true;
  } catch (const Failure& failure) {
    EXPECT_NE(failure.remedy().find("earlier results are kept"), std::string::npos) << failure.what();
    return false;
  }
}

bool survives_crash(const std::string& path, int allowed, const std::function<void(Store&)>& change) {
  const pid_t child = ::fork();
  if (child == 0) {
    const FailingDisk disk(Fault::crash, allowed);
    Store store(path, Access::write);
    change(store);
    ::_exit(0);
  }
  int status = 0;
  EXPECT_EQ(::waitpid(child, &status, 0), child);
  EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) <= 1);
  return status == 0;
}

// Each try is the retry of the one before, and gets one write further.
TEST_F(EitherStore, AFaultAtAnyWriteOfAnImportOrAPurgeLeavesTheOldStateAndARetrySucceeds) {
  const std::vector<std::function<void(Store&)>> changes{
      [](Store& store) { import_sample_run(store, run_named("7")); },
      [](Store& store) { import_sample_run(store, run_named("7"), 2); },
      [](Store& store) { store::apply(store, {.kind = "purge", .reason = "r", .target = {"7"}}); }};
  Store undisturbed(scratch.path("undisturbed.db"), Access::write);
  std::vector<std::vector<std::string>> states{all_rows(undisturbed)};
  for (const auto& change : changes) {
    change(undisturbed);
    states.push_back(all_rows(undisturbed));
  }

  for (const Fault fault : {Fault::disk_full, Fault::crash}) {
    const std::string location = new_location();
    std::optional<Store> store(std::in_place, location, Access::write);
    const auto control = server() != nullptr ? open_unmigrated(location) : nullptr;
    // The end-to-end tests kill a first import.
    if (fault == Fault::crash) changes[0](*store);
    for (std::size_t step = fault == Fault::crash ? 1 : 0; step < changes.size(); ++step) {
      int allowed = 0;
      for (bool done = false; !done; ++allowed) {
        SCOPED_TRACE(fmt::format("change {}, {} writes allowed", step, allowed));
        if (server() != nullptr) {
          set_server_fault(*control, fault, allowed);
          done = survives(*store, changes[step]);
        } else if (fault == Fault::crash) {
          store.reset();
          done = survives_crash(location, allowed, changes[step]);
          store.emplace(location, Access::read_only);
        } else {
          const FailingDisk disk(fault, allowed);
          done = survives(*store, changes[step]);
        }
        ASSERT_EQ(all_rows(*store), states[step + (done ? 1 : 0)]);
      }
      EXPECT_GT(allowed, 10) << "the fault was not injected";
      EXPECT_TRUE(check_contents(*store).faults.empty());
    }
  }
}

int refuse_to_lock(int /*fd*/, int /*command*/, ...) {
  errno = ENOSYS;
  return -1;
}

TEST(DiskWithoutLocks, IsNamedAsTheCause) {
  const testing::Scratch scratch;
  sqlite3_vfs* vfs = sqlite3_vfs_find(nullptr);
  vfs->xSetSystemCall(vfs, "fcntl", reinterpret_cast<sqlite3_syscall_ptr>(&refuse_to_lock));
  std::string remedy;
  try {
    const Store store(scratch.path("store.db"), Access::write);
  } catch (const Error& error) {
    remedy = error.remedy();
  }
  vfs->xSetSystemCall(vfs, "fcntl", nullptr);
  EXPECT_TRUE(remedy.starts_with("its disk cannot lock")) << remedy;
}

// Follows two of the log's locks, which are bytes of the -shm file.
struct LogLocks {
  static inline bool writing = false;
  static inline int checkpoints = 0, beside_writers = 0;

  static int watch(int fd, int command, ...) {
    va_list rest;
    va_start(rest, command);
    auto* lock = va_arg(rest, struct flock*);
    va_end(rest);
    constexpr off_t writer = 120, checkpointer = 121;
    if (command == F_SETLK && lock->l_start == writer) writing = lock->l_type == F_WRLCK;
    if (command == F_SETLK && lock->l_start == checkpointer && lock->l_type == F_WRLCK) {
      ++checkpoints;
      beside_writers += writing ? 0 : 1;
    }
    return ::fcntl(fd, command, lock);
  }
};

TEST(WriteAheadLog, IsCheckpointedOnlyWhileNobodyCanWriteAndThenStartsOver) {
  const testing::Scratch scratch;
  const std::string path = scratch.path("store.db");
  Sqlite database(path, Sqlite::Mode::create);
  database.use_write_ahead_log();
  database.execute("CREATE TABLE t (bytes BLOB)");
  sqlite3_vfs* vfs = sqlite3_vfs_find(nullptr);
  vfs->xSetSystemCall(vfs, "fcntl", reinterpret_cast<sqlite3_syscall_ptr>(&LogLocks::watch));
  for (int megabyte = 0; megabyte < 16; ++megabyte)
    database.execute("INSERT INTO t VALUES (zeroblob(1000000))");
  vfs->xSetSystemCall(vfs, "fcntl", nullptr);
  EXPECT_EQ(LogLocks::checkpoints, 3);
  EXPECT_EQ(LogLocks::beside_writers, 0);
  EXPECT_LT(std::filesystem::file_size(path + "-wal"), 6'000'000U);
  EXPECT_EQ(database.integer("SELECT sum(length(bytes)) FROM t"), 16'000'000);
}

}  // namespace
}  // namespace wattmark::store
