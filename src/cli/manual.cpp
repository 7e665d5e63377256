#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <string_view>

#include "base/text.hpp"
#include "base/text_file.hpp"
#include "cli/command_tree.hpp"

namespace wattmark::cli {
namespace {

constexpr std::string_view manual_overview = R"(.SH DESCRIPTION
wattmark expands a benchmark matrix, starts the servers, drives streaming load, checks accuracy,
records GPU power, stores it all, and shows frontiers, rack power and profit.
.PP
Results go to standard output and progress to standard error.
Every command with a result takes \fB\-\-json\fR.
)";

constexpr std::string_view manual_ending = R"(.SH EXIT STATUS
.TP
.B 0
Done.
.TP
.B 1
The work failed, or a gate did not hold.
.TP
.B 2
Bad usage or input.
.SH FILES
.TP
.I wattmark.db
The store, in the current folder, unless \fB\-\-db\fR names another.
.TP
.I PREFIX/share/doc/wattmark
The manual. PREFIX is /usr for the Debian package, and the top folder of a tarball.
.TP
.I PREFIX/share/wattmark/examples
Matrices and workflows to start from.
.SH EXAMPLES
Sweep two simulated servers, and look at the result in a browser:
.PP
.EX
wattmark run /usr/share/wattmark/examples/mock.yaml
wattmark serve
.EE
)";

// One line of text that roff prints as it stands, so that a flag or a quoted word can be copied.
std::string roff(std::string_view text) {
  std::string out = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    switch (c) {
      case '\\':
        out += "\\e";
        break;
      case '-':
        out += "\\-";
        break;
      case '\'':
        out += "\\(aq";
        break;
      case '`':
        out += "\\(ga";
        break;
      case '\n':
        out += ' ';
        break;
      default:
        out += c;
    }
  }
  return out;
}

std::string roff_placeholder(const ParameterInfo& parameter) {
  std::string out;
  for (const auto part : split(parameter.placeholder, '|')) out += (out.empty() ? "" : "|\\:") + roff(part);
  return fmt::format("\\fI{}\\fR{}", out, parameter.several ? " ..." : "");
}

std::string roff_term(const ParameterInfo& parameter) {
  if (parameter.positional())
    return fmt::format("\\fI{}\\fR{}", roff(parameter.names.front()), parameter.several ? " ..." : "");
  std::vector<std::string> names;
  names.reserve(parameter.names.size());
  for (const std::string& name : parameter.names) names.push_back(fmt::format("\\fB{}\\fR", roff(name)));
  return joined(names, ", ") + (parameter.placeholder.empty() ? "" : " " + roff_placeholder(parameter));
}

std::string roff_synopsis(const CommandInfo& command, const std::string& path) {
  std::string out;
  for (const CommandInfo& inner : command.subcommands) out += roff_synopsis(inner, path + " " + inner.name);
  if (!out.empty()) return out;
  out = fmt::format("\\fB{}\\fR [\\fIoptions\\fR]", roff(path));
  for (const ParameterInfo& each : command.parameters) {
    if (!each.positional()) continue;
    out += each.required ? " " + roff_term(each) : " [" + roff_term(each) + "]";
  }
  return out + "\n.br\n";
}

// Arguments first, then each section in the order of --help. Under a subcommand they are one level down.
std::string roff_parameters(const CommandInfo& command, bool nested) {
  const auto section_of = [](const ParameterInfo& each) {
    return each.positional() ? "Arguments" : each.section;
  };
  std::vector<std::string> sections{"Arguments"};
  for (const ParameterInfo& each : command.parameters) {
    if (std::ranges::count(sections, section_of(each)) == 0) sections.push_back(section_of(each));
  }
  std::string out;
  for (const std::string& section : sections) {
    std::string entries;
    for (const ParameterInfo& each : command.parameters) {
      if (section_of(each) == section)
        entries += fmt::format(".TP\n{}\n{}\n", roff_term(each), roff(each.help));
    }
    if (entries.empty()) continue;
    const bool major = !nested && (section == "Arguments" || section == "Options");
    out +=
        major ? (section == "Options" ? ".SH OPTIONS\n" : ".SH ARGUMENTS\n") : ".SS " + roff(section) + "\n";
    out += entries;
  }
  return out;
}

std::string roff_subcommands(const CommandInfo& command, const std::string& path) {
  std::string out;
  for (const CommandInfo& inner : command.subcommands) {
    const std::string inner_path = path + " " + inner.name;
    out += fmt::format(".SH {}\n{}.\n", roff(inner_path), roff(inner.help));
    out += roff_parameters(inner, true) + roff_subcommands(inner, inner_path);
  }
  return out;
}

std::string roff_head(const std::string& page, const std::string& help) {
  return fmt::format(
      ".\\\" -*- coding: utf-8 -*-\n.TH {0} 1 \"\" \"wattmark {1}\" \"wattmark manual\"\n.nh\n.ad l\n"
      ".SH NAME\n{0} \\- {2}\n.SH SYNOPSIS\n",
      roff(page), WATTMARK_VERSION, roff(help));
}

}  // namespace

void write_manual(const CommandInfo& root, const std::string& folder) {
  std::filesystem::create_directories(folder);
  std::string commands = ".SH COMMANDS\n";
  for (const CommandInfo& command : root.subcommands) {
    const std::string page = root.name + "-" + command.name, path = root.name + " " + command.name;
    commands += fmt::format(".TP\n\\fB{}\\fR(1)\n{}\n", roff(page), roff(command.help));
    write_file(fmt::format("{}/{}.1", folder, page),
               roff_head(page, command.help) + roff_synopsis(command, path) +
                   roff_parameters(command, false) + roff_subcommands(command, path) +
                   ".SH SEE ALSO\n\\fBwattmark\\fR(1)\n");
  }
  write_file(fmt::format("{}/{}.1", folder, root.name),
             fmt::format("{}\\fBwattmark\\fR \\fIcommand\\fR [\\fIoptions\\fR]\n{}{}{}{}",
                         roff_head(root.name, root.help), manual_overview, commands,
                         roff_parameters(root, false), manual_ending));
}

}  // namespace wattmark::cli
