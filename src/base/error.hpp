#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace wattmark {

// A place in a user's file. Line 0 means the file as a whole.
struct Location {
  std::string file;
  std::size_t line = 0;
};

// An error meant for the user. what() is the whole terminal wording.
class Error : public std::runtime_error {
 public:
  const Location& where() const { return where_; }
  const std::string& problem() const { return problem_; }
  const std::string& remedy() const { return remedy_; }

 protected:
  Error(Location where, std::string problem, std::string remedy);

 private:
  Location where_;
  std::string problem_, remedy_;
};

// Bad usage or input: exit status 2.
class InputError : public Error {
 public:
  InputError(Location where, std::string problem, std::string remedy)
      : Error(std::move(where), std::move(problem), std::move(remedy)) {}
  InputError(std::string problem, std::string remedy) : Error({}, std::move(problem), std::move(remedy)) {}
};

// The input was fine but the work failed: exit status 1.
class Failure : public Error {
 public:
  explicit Failure(std::string problem, std::string remedy = {})
      : Error({}, std::move(problem), std::move(remedy)) {}
};

std::string errno_text(int error);

// "<action>: <what errno says>".
Failure system_failure(std::string_view action);

}  // namespace wattmark
