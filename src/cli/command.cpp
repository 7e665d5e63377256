#include "cli/command.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/command_tree.hpp"

namespace wattmark::cli {
namespace {

// CLI11 would show the value of a negating flag, as in "--no-stream{false}".
class HelpFormatter final : public CLI::Formatter {
 public:
  std::string make_option_name(const CLI::Option* option, bool positional) const override {
    return CLI::detail::find_and_replace(Formatter::make_option_name(option, positional), "{false}", "");
  }
};

std::string long_name(const std::string& names) {
  for (const auto name : split(names, ',')) {
    if (name.starts_with("--")) return std::string(name);
  }
  return names;
}

const CLI::App& chosen_command(const CLI::App& app) {
  const auto chosen = app.get_subcommands();
  return chosen.empty() ? app : chosen_command(*chosen.front());
}

std::string command_path(const CLI::App& app) {
  return app.get_parent() == nullptr ? app.get_name()
                                     : command_path(*app.get_parent()) + " " + app.get_name();
}

InputError usage_error(const CLI::App& root, const CLI::ParseError& error) {
  const CLI::App& command = chosen_command(root);
  const std::string see_help = fmt::format("see '{} --help'", command_path(command));
  const auto extras = command.remaining();
  if (extras.empty()) return {error.what(), see_help};

  const std::string word = extras.front().substr(0, extras.front().find('='));
  std::vector<std::string> known;
  if (word.starts_with('-')) {
    for (const auto* option : command.get_options()) {
      for (const auto& name : option->get_lnames()) known.push_back("--" + name);
    }
  } else {
    for (const auto* inner : command.get_subcommands(nullptr)) known.push_back(inner->get_name());
  }
  if (known.empty()) return {fmt::format("unexpected argument '{}'", printable(word)), see_help};
  return {fmt::format("unknown {} '{}'", word.starts_with('-') ? "flag" : "command", printable(word)),
          fmt::format("the nearest is '{}'; {}", nearest_word(word, known), see_help)};
}

CommandInfo described(const CLI::App& app) {
  CommandInfo command{app.get_name(), app.get_description()};
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_group().empty()) continue;
    ParameterInfo parameter{
        .placeholder = option->get_items_expected_max() == 0 ? "" : option->get_type_name(),
        .section = option->get_group(),
        .help = option->get_description(),
        .required = option->get_required(),
        .several = option->get_expected_max() > 1};
    for (const auto& name : option->get_snames()) parameter.names.push_back("-" + name);
    for (const auto& name : option->get_lnames()) parameter.names.push_back("--" + name);
    if (parameter.names.empty()) parameter.names.push_back(option->get_name(true));
    command.parameters.push_back(std::move(parameter));
  }
  for (const CLI::App* inner : app.get_subcommands(nullptr)) command.subcommands.push_back(described(*inner));
  return command;
}

// The build asks for "__manual FOLDER" and the shells for "__complete WORD...". Those words are not for the
// parser.
bool describe_if_asked(const CLI::App& app, std::span<const char* const> argv) {
  const std::string_view request = argv.size() > 1 ? argv[1] : "";
  if (request == "__manual" && argv.size() == 3) {
    write_manual(described(app), argv[2]);
  } else if (request == "__complete") {
    fmt::print("{}", completions(described(app), std::vector<std::string>(argv.begin() + 2, argv.end())));
  } else {
    return false;
  }
  return true;
}

}  // namespace

Command Command::subcommand(const std::string& name, const std::string& help) {
  app_->require_subcommand(1);
  return Command(*app_->add_subcommand(name, help), *status_);
}

void Command::keep(const std::shared_ptr<void>& options) {
  app_->preparse_callback([options](std::size_t) {});
}

void Command::action(std::function<int()> run) {
  app_->final_callback([run = std::move(run), status = status_] { *status = run(); });
}

void Command::flag(const std::string& names, const std::string& help, std::function<void(bool)> set) {
  app_->add_flag_function(
          names, [set = std::move(set)](std::int64_t count) { set(count > 0); }, help)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
      ->group(section_);
}

void Command::option(const std::string& names, const std::string& placeholder, const std::string& help,
                     std::function<void(const std::string&)> take, bool several) {
  const CLI::callback_t take_all = [take = std::move(take)](const CLI::results_t& values) {
    for (const auto& value : values) take(value);
    return true;
  };
  auto* added = app_->add_option(names, take_all, help)->type_name(placeholder)->group(section_);
  added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (several) added->expected(1, 1000)->allow_extra_args();
  if (!names.starts_with('-')) added->required();
}

void Command::text(const std::string& names, std::string& value, const std::string& placeholder,
                   const std::string& help) {
  option(names, placeholder, value.empty() ? help : fmt::format("{} (default {})", help, value),
         [&value](const std::string& given) { value = given; });
}

void Command::texts(const std::string& names, std::vector<std::string>& values,
                    const std::string& placeholder, const std::string& help) {
  option(names, placeholder, help, [&values](const std::string& given) { values.push_back(given); });
}

void Command::leftovers(std::vector<std::string>& words) {
  app_->allow_extras();
  app_->parse_complete_callback([&words, app = app_] { words = app->remaining(); });
}

// A positional list would not do: CLI11 takes "[a,b]" in one for two words.
void Command::program(std::vector<std::string>& argv, const std::string& help) {
  const auto* first = app_->add_option("program", CLI::callback_t(), help)->type_name("");
  app_->prefix_command();
  app_->parse_complete_callback([&argv, first, app = app_] {
    argv = app->remaining();
    if (argv.empty() && first->empty()) return;
    if (argv.empty())
      throw InputError(fmt::format("unexpected argument '{}'", printable(first->results().front())),
                       fmt::format("put -- before a program to run; see '{} --help'", command_path(*app)));
    if (argv.front() != "--") throw CLI::ExtrasError(argv);
    if (first->empty()) throw InputError("nothing follows --", "give the program to run");
    argv.front() = first->results().front();
  });
}

double Command::checked_number(const std::string& names, const std::string& given, Range range, bool whole) {
  const auto value = parse_double(given);
  if (value && *value >= range.min && *value <= range.max && (!whole || *value == std::floor(*value)))
    return *value;
  throw InputError(fmt::format("{} cannot be '{}'", long_name(names), printable(given, 40)),
                   fmt::format("give a {}number from {} to {}", whole ? "whole " : "", range.min, range.max));
}

std::string Command::with_default(const std::string& help, double value) {
  return fmt::format("{} (default {})", help, value);
}

void Command::choice_option(const std::string& names, const std::vector<std::string>& words,
                            const std::string& help, const std::function<void(std::size_t)>& set) {
  option(names, joined(words, "|"), help, [=](const std::string& given) {
    const auto found = std::ranges::find(words, lowered(given));
    if (found == words.end()) {
      throw InputError(fmt::format("{} cannot be '{}'", long_name(names), printable(given, 40)),
                       "give one of " + joined(words, ", "));
    }
    set(found - words.begin());
  });
}

int run_command_line(int argc, const char* const* argv, const std::function<void(Command&)>& define) {
  CLI::App app("What an LLM deployment delivers, draws and earns.", "wattmark");
  app.set_version_flag("--version", "wattmark " WATTMARK_VERSION);
  app.formatter(std::make_shared<HelpFormatter>());
  app.get_formatter()->column_width(36);
  int status = exit_done;
  const auto report = [](std::string_view text) { fmt::print(stderr, "{}\n", text); };
  try {
    Command root(app, status);
    define(root);
    if (!describe_if_asked(app, {argv, static_cast<std::size_t>(argc)})) app.parse(argc, argv);
    if (std::fflush(stdout) != 0) throw system_failure("cannot write the result");
    return status;
  } catch (const CLI::Success& success) {
    return app.exit(success);
  } catch (const CLI::ParseError& error) {
    report(argc == 1 ? app.help() : usage_error(app, error).what());
    return exit_bad_input;
  } catch (const InputError& error) {
    report(error.what());
    return exit_bad_input;
  } catch (const Failure& error) {
    report(error.what());
  } catch (const std::exception& error) {
    report(Failure(error.what()).what());
  }
  return exit_failed;
}

}  // namespace wattmark::cli
