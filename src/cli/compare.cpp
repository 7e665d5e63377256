#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <set>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/compare_sources.hpp"
#include "report/compare/contrast.hpp"
#include "report/compare/shifts.hpp"

namespace wattmark::cli {
namespace {

constexpr const char* usual_baseline = "last:7";
constexpr std::size_t most_listed_gate_faults = 20;

struct CompareOptions {
  std::vector<std::string> words;
  std::string baseline, db = store::default_location;
  report::Format format = report::Format::table;
  report::Filter filter;
  report::Rules rules;
  report::GateRules gate;
  bool json = false, details = false, gated = false;
};

int end_of_gate(const std::vector<std::string>& faults) {
  std::fflush(stdout);
  for (std::size_t at = 0; at < std::min(faults.size(), most_listed_gate_faults); ++at)
    fmt::print(stderr, "gate: {}\n", printable(faults[at], 500));
  if (faults.size() > most_listed_gate_faults)
    fmt::print(stderr, "gate: and {} more\n", faults.size() - most_listed_gate_faults);
  return faults.empty() ? exit_done : exit_failed;
}

int compare_history(const CompareOptions& options, CompareSources& sources) {
  if (!options.baseline.empty()) throw InputError("a history needs no --baseline", "leave it out");
  const CompareSources::Named named = sources.open(options.words.size() > 1 ? options.words.back() : "");
  const report::Shifts shifts =
      report::find_shifts(report::named_results(named.set, named.terms).results, options.rules);
  fmt::print("{}", options.format == report::Format::json       ? pretty_json(to_json(shifts))
                   : options.format == report::Format::markdown ? report::shifts_markdown(shifts)
                                                                : report::shifts_text(shifts));
  if (!options.gated) return exit_done;
  std::vector<std::string> faults;
  for (const report::Shift& shift : shifts.found) {
    if (shift.stands) faults.push_back(fmt::format("{}: {} is worse", shift.label, shift.measure->key));
  }
  if (shifts.configurations == 0 && !options.gate.allow_missing)
    faults.emplace_back("there is no history to search");
  return end_of_gate(faults);
}

void require_apart(const report::Side& baseline, const report::Side& candidate) {
  const std::set<const report::Result*> before(baseline.results.begin(), baseline.results.end());
  if (std::ranges::any_of(candidate.results,
                          [&](const report::Result* one) { return before.contains(one); })) {
    throw InputError(fmt::format("'{}' and '{}' name some of the same results", printable(baseline.name, 80),
                                 printable(candidate.name, 80)),
                     "name two sides that share none, such as 'previous' and 'latest'");
  }
}

int compare_sides(const CompareOptions& options, CompareSources& sources) {
  if (options.words.size() == 2 && !options.baseline.empty())
    throw InputError("the baseline is given twice", "give either A B, or B --baseline A");
  const std::string baseline_word = options.words.size() == 2  ? options.words.front()
                                    : options.baseline.empty() ? usual_baseline
                                                               : options.baseline;
  const CompareSources::Named after = sources.open(options.words.back());
  if (report::is_rolling(after.terms))
    throw InputError("last:N can only be the baseline", "put it first, or give it to --baseline");
  report::Side candidate = report::named_side(after.set, after.terms);
  candidate.name = after.shown;

  // Earlier runs are looked for where the candidate was chosen from, as in data.js@latest.
  const bool beside = report::is_rolling(baseline_word) && !after.terms.empty();
  const CompareSources::Named before =
      beside ? CompareSources::Named{after.set, baseline_word, baseline_word} : sources.open(baseline_word);
  report::Side baseline = report::is_rolling(before.terms)
                              ? report::rolling_baseline(before.set, before.terms, candidate, options.rules)
                              : report::named_side(before.set, before.terms);
  baseline.name = before.shown;
  require_apart(baseline, candidate);

  report::Contrast whole =
      report::contrast(std::move(baseline), std::move(candidate), options.rules, options.gate);
  whole.gated = options.gated;
  fmt::print("{}", options.format == report::Format::json ? pretty_json(to_json(whole))
                   : options.format == report::Format::markdown
                       ? report::contrast_markdown(whole)
                       : report::contrast_text(whole, options.details));
  return options.gated ? end_of_gate(whole.gate_faults) : exit_done;
}

int run_compare(CompareOptions& options) {
  if (options.words.size() > 2) {
    throw InputError(fmt::format("there are two sides, and {} were given", options.words.size()),
                     "put a side's repeats in a folder, or join their paths with commas");
  }
  if (std::ranges::count(options.words, "") > 0)
    throw InputError("a side is empty", "check the variable that names it");
  if (options.json && options.format == report::Format::markdown)
    throw InputError("--json and --format ask for different formats", "give only one of them");
  if (options.json) options.format = report::Format::json;
  options.gated = options.gated || options.gate.require_answer;
  CompareSources sources(options.db, options.filter);
  return options.words.front() == "history" ? compare_history(options, sources)
                                            : compare_sides(options, sources);
}

void add_compare_rules(Command& command, CompareOptions& options) {
  report::Rules& rules = options.rules;
  command.section("What counts");
  command.option("--metric", "KEY,...",
                 "Judge only these, such as ttft_ms.p99 (default: throughput, median TPOT and TTFT, energy, "
                 "failures, score)",
                 [&rules](const std::string& keys) { rules.judge_only(keys); });
  command.option("--tolerance", "[KEY=]AMOUNT",
                 "A change too small to matter, such as 5%, ttft_ms.p99=20% or score=0.02; may be repeated",
                 [&rules](const std::string& given) { rules.set_tolerances(given); });
  command.number("--false-alarms", rules.false_alarms_pct, {0.01, 50},
                 "How often, in percent, equal systems may be called worse");
  command.number("--noise", rules.noise_pct, {0, 100},
                 "Throughput's noise between runs, in percent, where results are too few to show it");
  command.flag("--same-hardware", rules.same_hardware,
               "Imported points that record no hardware are of one machine");

  command.section("Gate");
  command.flag("--fail-on-regression", options.gated,
               "Exit 1 if anything is worse, failed, missing or not comparable");
  command.flag("--fail-on-noise", options.gate.require_answer,
               "The same, and also if anything is too noisy to tell");
  command.flag("--allow-missing", options.gate.allow_missing,
               "What the candidate lacks, or a first run with no baseline, does not fail the gate");
}

}  // namespace

void add_compare(Command& root) {
  using report::Format;
  Command command = root.subcommand(
      "compare", "Say whether a change made things better or worse, or find the commit that did");
  auto& options = command.options<CompareOptions>();
  command.option(
      "sides", "A B",
      "The baseline and the candidate; or the candidate alone; or 'history', and perhaps what to search.\n"
      "Each is a result file, a folder of repeats or a store; latest or previous; a point, run, commit, case "
      "or\n"
      "branch (3, run:7, commit:1a2b3c4, case:tp8); a setting or tag (max-num-seqs=256); or PATH@ and one of "
      "those",
      [&options](const std::string& word) { options.words.push_back(word); }, true);
  command.text("--baseline", options.baseline, "A",
               "The baseline of a candidate alone (default last:7, the seven valid matching runs before it)");
  command.text("--db", options.db, "FILE|URL", "The store, which is only read");
  command.choice<Format>("--format", options.format,
                         {{"table", Format::table}, {"markdown", Format::markdown}, {"json", Format::json}},
                         "How to print it");
  command.flag("--json", options.json, "The same as --format json");
  command.flag("--details", options.details, "Print every figure of every configuration");
  add_compare_rules(command, options);
  command.section("Filters, for both sides (repeat one to widen it)");
  command.texts("--model", options.filter.models, "GLOB", "Only this model");
  command.texts("--case", options.filter.cases, "GLOB", "Only this case of a matrix");
  command.texts("--hardware", options.filter.hardware, "GLOB", "Only this hardware");
  command.texts("--engine", options.filter.engines, "GLOB", "Only this engine");
  command.action([&options] { return run_compare(options); });
}

}  // namespace wattmark::cli
