#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/time.hpp"

struct sqlite3;
struct sqlite3_stmt;

// The one home of SQLite's C interface.
namespace wattmark::store {

class Connection {
 public:
  enum class Mode {
    create,
    existing,
    frozen,  // Takes no lock and needs no side file, so it is only for a file that nobody is writing.
  };

  // Reads nothing yet. `path` is always a file's name, never one of SQLite's special names.
  Connection(std::string path, Mode mode);

  const std::string& path() const { return path_; }
  bool write_protected() const;
  // Read through SQLite's own descriptor: closing a second one would drop this process's locks on the file.
  std::string first_bytes(std::size_t count) const;

  void execute(const std::string& sql) const;
  std::int64_t integer(const std::string& query) const;
  // All of `work` or, if it throws, none. Waits for other writers.
  void transaction(const std::function<void()>& work) const;
  void use_write_ahead_log() const;
  std::int64_t last_row_id() const;

  InputError damaged(std::string_view detail) const;

 private:
  friend class Statement;
  // Throws InputError if the file is at fault, else Failure.
  [[noreturn]] void fail() const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

struct Blob {
  std::string_view bytes;
};

class Statement {
 public:
  Statement(const Connection& connection, const std::string& sql);

  // Fills the next parameters. Text and blobs are not copied, and must last until the statement has run.
  template <class... Values>
  Statement& bind(const Values&... values) {
    (put(values), ...);
    return *this;
  }
  // False at the end, when the statement is ready to be bound again.
  bool next_row();
  void run() { next_row(); }

  // Reads the row's next columns.
  template <class... Values>
  void read(Values&... values) {
    (take(values), ...);
  }

 private:
  void put(std::nullopt_t);
  void put(std::int64_t value);
  void put(double value);
  void put(std::string_view text);
  void put(Blob blob);
  void put(Duration value) { put(value.count()); }
  void put(std::integral auto value) { put(static_cast<std::int64_t>(value)); }
  template <class T>
  void put(const std::optional<T>& value) {
    value ? put(*value) : put(std::nullopt);
  }
  void check_bound(int status);

  bool skip_null();
  void take(std::int64_t& value);
  void take(double& value);
  void take(std::string& bytes);
  void take(Duration& value) { value = Duration(taken<std::int64_t>()); }
  template <std::integral T>
  void take(T& value) {
    value = static_cast<T>(taken<std::int64_t>());
  }
  template <class T>
  void take(std::optional<T>& value) {
    value = skip_null() ? std::nullopt : std::optional(taken<T>());
  }
  template <class T>
  T taken() {
    T value{};
    take(value);
    return value;
  }

  const Connection& connection_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
  int parameter_ = 0, column_ = 0;
};

}  // namespace wattmark::store
