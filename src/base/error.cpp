#include "base/error.hpp"

#include <cerrno>
#include <system_error>

namespace wattmark {
namespace {

std::string worded(const Location& where, const std::string& problem, const std::string& remedy) {
  std::string text = where.file;
  if (where.line > 0) text += ":" + std::to_string(where.line);
  if (!text.empty()) text += ": ";
  text += "error: " + problem;
  if (!remedy.empty()) text += "\n  fix: " + remedy;
  return text;
}

}  // namespace

Error::Error(Location where, std::string problem, std::string remedy)
    : std::runtime_error(worded(where, problem, remedy)),
      where_(std::move(where)),
      problem_(std::move(problem)),
      remedy_(std::move(remedy)) {}

std::string errno_text(int error) {
  return std::generic_category().message(error);
}

Failure system_failure(std::string_view action) {
  const int error = errno;
  return Failure(std::string(action) + ": " + errno_text(error));
}

}  // namespace wattmark
