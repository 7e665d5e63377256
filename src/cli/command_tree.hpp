#pragma once

#include <span>
#include <string>
#include <vector>

namespace wattmark::cli {

struct ParameterInfo {
  std::vector<std::string> names;  // With their dashes, or the one bare word of a positional argument.
  std::string placeholder;         // Empty if it takes no value.
  std::string section, help;
  bool required = false, several = false;

  bool positional() const { return !names.front().starts_with('-'); }
};

// What the parser knows of a command, less its hidden flags.
struct CommandInfo {
  std::string name, help;
  std::vector<ParameterInfo> parameters;
  std::vector<CommandInfo> subcommands;
};

// One man page for the program and one for each of its commands, named as in wattmark-run.1.
void write_manual(const CommandInfo& root, const std::string& folder);

// What may stand for the last of `words`, for the shells' scripts in packaging/completions: a line that says
// "words", "files" or "folders", then a line for each word, with a tab before its description.
std::string completions(const CommandInfo& root, std::span<const std::string> words);

}  // namespace wattmark::cli
