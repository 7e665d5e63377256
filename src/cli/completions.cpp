#include <algorithm>
#include <string_view>

#include "base/text.hpp"
#include "cli/command_tree.hpp"

namespace wattmark::cli {
namespace {

std::string offer_line(std::string_view word, std::string_view help, std::string_view typed) {
  return word.starts_with(typed) ? std::string(word) + "\t" + printable(help, 100) + "\n" : "";
}

// In a placeholder such as "auto|FILE", capitals stand for a kind of value, and the rest for themselves.
std::string offered_values(const ParameterInfo& parameter, std::string_view typed) {
  const auto mentions = [&](const char* kind) {
    return parameter.placeholder.find(kind) != std::string::npos;
  };
  if (mentions("FILE") || mentions("PATH") || mentions("PROGRAM")) return "files\n";
  if (mentions("DIR") || mentions("FOLDER")) return "folders\n";
  std::string offers = "words\n";
  for (const auto word : split(parameter.placeholder, '|')) {
    if (!word.empty() && word == lowered(word)) offers += offer_line(word, "", typed);
  }
  return offers;
}

const ParameterInfo* flag_with_value(const CommandInfo& command, const std::string& word) {
  const auto found = std::ranges::find_if(command.parameters, [&](const ParameterInfo& each) {
    return !each.positional() && !each.placeholder.empty() && std::ranges::count(each.names, word) > 0;
  });
  return found == command.parameters.end() ? nullptr : &*found;
}

}  // namespace

std::string completions(const CommandInfo& root, std::span<const std::string> words) {
  const CommandInfo* command = &root;
  const ParameterInfo* awaited = nullptr;
  const std::string typed = words.empty() ? "" : words.back();
  for (const std::string& word : words.first(words.empty() ? 0 : words.size() - 1)) {
    if (word == "--") return "files\n";
    const auto inner = std::ranges::find(command->subcommands, word, &CommandInfo::name);
    if (awaited != nullptr) {
      awaited = nullptr;
    } else if (inner != command->subcommands.end()) {
      command = &*inner;
    } else {
      awaited = flag_with_value(*command, word);
    }
  }
  if (awaited != nullptr) return offered_values(*awaited, typed);

  std::string offers = "words\n";
  if (!typed.starts_with('-')) {
    for (const CommandInfo& inner : command->subcommands) offers += offer_line(inner.name, inner.help, typed);
    if (!command->subcommands.empty()) return offers;
    for (const ParameterInfo& each : command->parameters) {
      if (each.positional() && each.required) return offered_values(each, typed);
    }
  }
  for (const ParameterInfo& each : command->parameters) {
    if (each.positional()) continue;
    for (const std::string& name : each.names) offers += offer_line(name, each.help, typed);
  }
  return offers;
}

}  // namespace wattmark::cli
