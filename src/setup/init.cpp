#include "setup/init.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <utility>

#include "base/descriptor.hpp"
#include "base/json_absent.hpp"
#include "base/programs.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "matrix/matrix.hpp"
#include "matrix/shell.hpp"
#include "setup/first_matrix.hpp"

namespace wattmark::setup {
namespace {

InputError already_there(const std::string& file) {
  return {{file}, "the file exists", "give --output another name, or add --force to replace it"};
}

void check_destination(const std::string& file, bool replace) {
  std::error_code unknown;
  const auto status = std::filesystem::symlink_status(file, unknown);
  const bool exists = std::filesystem::exists(status);
  if (file.empty() || file == "-" || file.ends_with('/') ||
      (exists && !std::filesystem::is_regular_file(status)))
    throw InputError({file}, "this is not a plain file", "give --output a name such as matrix.yaml");
  if (exists && !replace) throw already_there(file);
}

// Takes the name first, as a file may have come while the server was being asked.
void write_new_file(const std::string& file, std::string_view text) {
  std::error_code ignored;  // write_file reports what matters.
  std::filesystem::create_directories(std::filesystem::path(file).parent_path(), ignored);
  const Descriptor claim(::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!claim && errno == EEXIST) throw already_there(file);
  try {
    write_file(file, text);
  } catch (const Failure&) {
    if (claim) ::unlink(file.c_str());
    throw;
  }
}

std::vector<std::string> notes_on(const Subject& subject, const Wishes& wishes, const matrix::Case& resolved,
                                  const matrix::Host& host) {
  std::vector<std::string> notes;
  if (subject.url_holds_secret)
    notes.push_back(
        fmt::format("Export {} as the whole URL: its password or query was not written.", url_variable));
  if (subject.is_running() && !wishes.server.api_key.empty() &&
      wishes.server.api_key != host.variable("OPENAI_API_KEY"))
    notes.emplace_back("Export OPENAI_API_KEY: the key was not written.");
  if (!subject.other_models.empty() && wishes.model.empty())
    notes.push_back(fmt::format("This is the first of the server's {} models; --model chooses another.",
                                subject.other_models.size() + 1));
  if (subject.is_running()) return notes;
  const std::string& program = resolved.roles().front().invocation.argv.front();
  if (!is_installed(program, host.variable("PATH"))) {
    notes.push_back(
        fmt::format("Install {}, which was not found{}.", printable(program),
                    subject.engine == "llama.cpp" ? ", or name it in WATTMARK_LLAMA_SERVER" : ""));
  }
  return notes;
}

// Each with what it does.
std::vector<std::pair<std::string, const char*>> next_commands(const Start& start) {
  const std::string file = matrix::shell_word(start.file.starts_with('-') ? "./" + start.file : start.file);
  return {{"wattmark doctor", "checks this machine"},
          {"wattmark run " + file, "measures, stores and prints each point"},
          {"wattmark serve", "shows the results in a browser"}};
}

}  // namespace

Start write_first_matrix(const Wishes& wishes, const std::string& file, bool replace) {
  check_destination(file, replace);
  Start start{.file = file, .subject = subject_of(wishes)};
  const std::string text = first_matrix(start.subject);

  matrix::Host host = matrix::this_host();
  host.environment[url_variable] = wishes.server.url;
  const std::vector<matrix::Case> cases = matrix::resolve_text(text, file, {}, host, {});
  start.notes = notes_on(start.subject, wishes, cases.front(), host);
  (replace ? write_file : write_new_file)(file, text);
  return start;
}

std::string to_text(const Start& start) {
  const Subject& subject = start.subject;
  std::string text = fmt::format("Wrote {}\n  Model    {}\n  Server   {}{}\n", printable(start.file, 4096),
                                 subject.model, subject.engine.empty() ? "an unknown engine" : subject.engine,
                                 subject.is_running() ? " at " + subject.url : ", which wattmark starts");
  if (subject.context_tokens) text += fmt::format("  Context  {} tokens\n", *subject.context_tokens);
  text += fmt::format("  Load     {} tokens in and {} out, at concurrency {}\n", subject.isl, subject.osl,
                      fmt::join(subject.concurrency, ", "));
  if (!start.notes.empty()) text += "\n" + joined(start.notes, "\n") + "\n";
  text += "\nNext:\n";
  for (const auto& [command, purpose] : next_commands(start))
    text += fmt::format("  {:<26} # {}\n", printable(command, 8192), purpose);
  return text;
}

json::value to_json(const Start& start) {
  const Subject& subject = start.subject;

  json::array next;
  for (const auto& step : next_commands(start)) next.emplace_back(step.first);
  return json::object{{"file", start.file},
                      {"model", subject.model},
                      {"model_path", text_or_null(subject.model_path)},
                      {"url", text_or_null(subject.url)},
                      {"engine", text_or_null(subject.engine)},
                      {"context_tokens", or_null(subject.context_tokens)},
                      {"other_models", json::array(subject.other_models.begin(), subject.other_models.end())},
                      {"isl", subject.isl},
                      {"osl", subject.osl},
                      {"concurrency", json::array(subject.concurrency.begin(), subject.concurrency.end())},
                      {"notes", json::array(start.notes.begin(), start.notes.end())},
                      {"next", std::move(next)}};
}

}  // namespace wattmark::setup
