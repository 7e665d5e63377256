#include "ingest/outcome.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "base/counted.hpp"
#include "base/json_fields.hpp"
#include "base/text.hpp"

namespace wattmark::ingest {

BOOST_DESCRIBE_STRUCT(Problem, (), (file, line, problem, remedy))
BOOST_DESCRIBE_STRUCT(Changes, (), (added, replaced, unchanged, purged))

namespace {

using CountsByName = std::map<std::string, std::uint64_t>;

struct RecordKind {
  const char *key, *title;
  Changes Outcome::*changes;
};
constexpr std::array<RecordKind, 6> record_kinds{{{"points", "Points", &Outcome::points},
                                                  {"evaluations", "Accuracy", &Outcome::evaluations},
                                                  {"figures", "Other figures", &Outcome::figures},
                                                  {"reliability", "Reliability", &Outcome::reliability},
                                                  {"series", "Telemetry", &Outcome::series},
                                                  {"logs", "Server logs", &Outcome::logs}}};

std::uint64_t sum_of(const CountsByName& counts) {
  std::uint64_t sum = 0;
  for (const auto& [name, count] : counts) sum += count;
  return sum;
}

std::string counts_text(const CountsByName& counts) {
  std::vector<std::string> parts;
  for (const auto& [name, count] : counts) {
    if (count > 0) parts.push_back(fmt::format("{} {}", count, printable(name)));
  }
  return joined(parts, ", ");
}

std::string names_text(const std::set<std::string>& names) {
  constexpr std::size_t most = 5;
  std::vector<std::string> parts;
  for (const std::string& name : names) {
    if (parts.size() == most) return fmt::format("{} and {} more", joined(parts, ", "), names.size() - most);
    parts.push_back("'" + printable(name, 80) + "'");
  }
  return joined(parts, ", ");
}

void append_problems(std::string& text, const std::vector<Problem>& problems, const char* level) {
  constexpr std::size_t most = 20;
  for (std::size_t i = 0; i < problems.size() && i < most; ++i) {
    const auto& [file, line, problem, remedy] = problems[i];
    if (!file.empty()) text += printable(file) + (line > 0 ? fmt::format(":{}: ", line) : ": ");
    text += fmt::format("{}: {}\n", level, printable(problem, 2000));
    if (!remedy.empty()) text += fmt::format("  fix: {}\n", printable(remedy, 600));
  }
  if (problems.size() > most) text += fmt::format("and {} more; --json lists all\n", problems.size() - most);
}

}  // namespace

Problem problem_of(const Error& error, const std::string& file) {
  return {file, error.where().line, error.problem(), error.remedy()};
}

void add_to(Outcome& total, const Outcome& part) {
  for (const auto counts :
       {&Outcome::files, &Outcome::failed_rows, &Outcome::skipped_rows, &Outcome::skipped_files}) {
    for (const auto& [name, count] : part.*counts) (total.*counts)[name] += count;
  }
  for (const auto count : {&Outcome::rows, &Outcome::runs, &Outcome::unnamed_runs, &Outcome::links,
                           &Outcome::valid_power, &Outcome::invalid_power, &Outcome::unvalidated_power}) {
    total.*count += part.*count;
  }
  for (const RecordKind& kind : record_kinds) {
    for (const auto count : {&Changes::added, &Changes::replaced, &Changes::unchanged, &Changes::purged})
      (total.*kind.changes).*count += (part.*kind.changes).*count;
  }
  for (const auto& [field, names] : part.unknown_names)
    total.unknown_names[field].insert(names.begin(), names.end());
  for (const auto list : {&Outcome::warnings, &Outcome::telemetry_warnings, &Outcome::errors})
    (total.*list).insert((total.*list).end(), (part.*list).begin(), (part.*list).end());
  total.bad_input = total.bad_input || part.bad_input;
}

json::object to_json(const Outcome& outcome) {
  json::object out{{"files", fields_to_json(outcome.files)}, {"rows", outcome.rows}, {"runs", outcome.runs}};
  for (const RecordKind& kind : record_kinds) out[kind.key] = fields_to_json(outcome.*kind.changes);
  out["links"] = outcome.links;
  out["power"] = json::object{{"valid", outcome.valid_power},
                              {"invalid", outcome.invalid_power},
                              {"unvalidated", outcome.unvalidated_power}};
  out["failed_rows"] = fields_to_json(outcome.failed_rows);
  out["skipped_rows"] = fields_to_json(outcome.skipped_rows);
  out["skipped_files"] = fields_to_json(outcome.skipped_files);
  json::object& unknown = out["unknown_names"].emplace_object();
  for (const auto& [field, names] : outcome.unknown_names)
    unknown[field] = fields_to_json(std::vector<std::string>(names.begin(), names.end()));
  out["warnings"] = fields_to_json(outcome.warnings);
  out["telemetry_warnings"] = fields_to_json(outcome.telemetry_warnings);
  out["errors"] = fields_to_json(outcome.errors);
  return out;
}

std::string to_text(const Outcome& outcome) {
  std::string text = fmt::format("Read {} of {}\n", count_and_noun(sum_of(outcome.files), "file"),
                                 count_and_noun(outcome.runs, "run"));
  const auto add = [&](const std::string& title, const std::string& value) {
    if (!value.empty()) text += fmt::format("  {:<18}{}\n", title, value);
  };
  add("Formats", counts_text(outcome.files));
  for (const RecordKind& kind : record_kinds) {
    const auto& [added, replaced, unchanged, purged] = outcome.*kind.changes;
    add(kind.title, counts_text({{"added", added},
                                 {"replaced", replaced},
                                 {"unchanged", unchanged},
                                 {"kept out by a purge", purged}}));
  }
  if (outcome.links > 0) add("Links", fmt::format("{} from telemetry to points", outcome.links));
  add("Power", counts_text({{"valid", outcome.valid_power},
                            {"invalid and withheld", outcome.invalid_power},
                            {"with no verdict", outcome.unvalidated_power}}));
  add("Failed rows", counts_text(outcome.failed_rows));
  add("Skipped rows", counts_text(outcome.skipped_rows));
  add("Skipped files", counts_text(outcome.skipped_files));
  for (const auto& [field, names] : outcome.unknown_names) add("Unknown " + field, names_text(names));
  add("Problems", counts_text({{"refused or not stored", outcome.errors.size()},
                               {"in telemetry", outcome.telemetry_warnings.size()}}));
  return text;
}

std::string problems_text(const Outcome& outcome) {
  std::string text;
  append_problems(text, outcome.warnings, "warning");
  append_problems(text, outcome.telemetry_warnings, "warning");
  append_problems(text, outcome.errors, "error");
  return text;
}

}  // namespace wattmark::ingest
