#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <tuple>

#include "base/counted.hpp"
#include "base/text.hpp"
#include "report/compare/contrast.hpp"
#include "report/compare/wording.hpp"

// A comparison for people: the verdict first, then the figures behind it.
namespace wattmark::report {
namespace {

constexpr std::size_t most_listed_differences = 30;

std::string_view obstacle_words(std::string_view code) {
  static const std::map<std::string_view, std::string_view> words{
      {"simulated", "one is simulated and the other measured"},
      {"model", "the models differ"},
      {"workload", "the workloads differ"},
      {"protocol", "the questions were not asked alike"},
      {"load", "the load levels differ"},
      {"interactivity_basis", "they define interactivity differently"},
      {"gpu_count", "only one has a GPU count"},
      {"client", "only one was measured by wattmark"},
      {"power_schema", "their energy may cover different GPUs"},
      {"hardware_unknown", "the hardware is not recorded (--same-hardware says that it is the same)"}};
  const auto found = words.find(code);
  return found == words.end() ? code : found->second;
}

std::string pair_verdict_words(const Pair& pair) {
  switch (pair.status) {
    case Pair::Status::missing:
      return "missing";
    case Pair::Status::failed:
      return "failed";
    case Pair::Status::no_baseline:
      return "no baseline";
    case Pair::Status::compared:
      break;
  }
  return pair.finding ? words_for(*pair.finding) : "not judged";
}

std::string contrast_headline(const Contrast& whole) {
  std::string line = whole.finding ? words_for(*whole.finding) : "nothing to compare";
  line[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(line[0])));
  if (std::ranges::any_of(whole.pairs, &Pair::asks_differently)) line += ", but NOT COMPARABLE";
  if (std::ranges::any_of(whole.pairs, &Pair::repeats_failed)) line += ", but some repeats FAILED";
  if (whole.pairs.size() == 1 && whole.finding) {
    const FigureChange& figure = *whole.pairs.front().deciding();
    if (!figure.amount) {
      return fmt::format("{}: {} from 0 to {}", line, figure.measure->title,
                         measure_text(*figure.measure, figure.value));
    }
    return fmt::format("{}: {} {} ({})", line, figure.measure->title,
                       amount_text(*figure.measure, figure.amount),
                       interval_text(*figure.measure, figure.interval));
  }
  std::map<std::string, std::size_t> counts;
  for (const Pair& pair : whole.pairs) ++counts[pair_verdict_words(pair)];
  std::vector<std::string> parts;
  for (const char* words :
       {"worse", "failed", "missing", "better", "same", "too noisy to tell", "no baseline", "not judged"}) {
    if (counts.contains(words)) parts.push_back(fmt::format("{} {}", counts[words], words));
  }
  if (counts.contains("failed") || counts.contains("missing"))
    line = whole.finding == Finding::worse ? line + " and incomplete" : "Incomplete";
  return parts.empty() ? line : line + ": " + joined(parts, ", ");
}

std::string contrast_side_words(const Side& side) {
  const std::vector<ResultList> runs = split_by_run(side.results);
  std::string words = fmt::format("{}: {}", side.name, count_and_noun(side.results.size(), "result"));
  if (runs.empty()) return words;
  const records::Run& newest = runs.back().front()->run;
  if (runs.size() > 1) words += " of " + count_and_noun(runs.size(), "run");
  if (runs.size() == 1 && !newest.id.empty() && !planning::is_named_by_hash(newest))
    words += " of run " + planning::label_of(newest);
  const bool one_commit = std::ranges::all_of(
      side.results, [&](const Result* result) { return result->run.commit == newest.commit; });
  return one_commit && !newest.commit.empty() ? words + ", commit " + short_commit(newest.commit) : words;
}

std::vector<std::string> change_cells(const FigureChange& figure) {
  const Measure& measure = *figure.measure;
  return {measure.title,
          measure_text(measure, figure.baseline),
          measure_text(measure, figure.value),
          amount_text(measure, figure.amount),
          figure.amount ? interval_text(measure, figure.interval) : absent_mark,
          figure.finding ? fmt::format("{}{}", figure.tolerance, measure.unit == ChangeIn::percent ? "%" : "")
                         : "",
          figure.finding ? words_for(*figure.finding) : ""};
}

Table empty_change_table() {
  constexpr Table::Align left = Table::Align::left;
  return {.columns = {{"Figure", "", left},
                      {"Baseline"},
                      {"Candidate"},
                      {"Change"},
                      {"Interval"},
                      {"Tolerance"},
                      {"Verdict", "", left}}};
}

Table pair_figures_table(const Pair& pair) {
  Table table = empty_change_table();
  for (const FigureChange& figure : pair.figures) {
    const std::string heading = figure.finding ? "Judged" : "Not judged";
    if (table.sections.empty() || table.sections.back().heading != heading)
      table.sections.push_back({heading});
    table.sections.back().rows.push_back(change_cells(figure));
  }
  return table;
}

// Of each pair the main figure, and any other that moved or decides. What is worse comes first.
Table pairs_table(const Contrast& whole) {
  std::vector<const Pair*> pairs;
  pairs.reserve(whole.pairs.size());
  for (const Pair& pair : whole.pairs) pairs.push_back(&pair);
  const auto urgency = [](const Pair* pair) {
    return std::tuple(pair->finding == Finding::worse, pair->status == Pair::Status::failed,
                      pair->status == Pair::Status::missing, pair->finding);
  };
  std::stable_sort(pairs.begin(), pairs.end(),
                   [&](const Pair* a, const Pair* b) { return urgency(a) > urgency(b); });
  Table table = empty_change_table();
  for (const Pair* pair : pairs) {
    Table::Section section{pair->label};
    for (const FigureChange& figure : pair->figures) {
      if (section.rows.empty() || &figure == pair->deciding() || figure.finding >= Finding::better)
        section.rows.push_back(change_cells(figure));
    }
    if (section.rows.empty()) {
      section.rows.emplace_back(table.columns.size(), absent_mark);
      section.rows.back().back() = pair_verdict_words(*pair);
    }
    table.sections.push_back(std::move(section));
  }
  return table;
}

// Says each thing once, and where it does not hold for every pair, for which.
template <class LinesOf>
std::vector<std::string> lines_over_pairs(const Contrast& whole, const LinesOf& lines_of) {
  std::vector<std::string> order;
  std::map<std::string, std::vector<const Pair*>> holders;
  for (const Pair& pair : whole.pairs) {
    for (const std::string& line : lines_of(pair)) {
      if (!holders.contains(line)) order.push_back(line);
      holders[line].push_back(&pair);
    }
  }
  const auto compared = std::ranges::count(whole.pairs, Pair::Status::compared, &Pair::status);
  for (std::string& line : order) {
    const std::vector<const Pair*>& pairs = holders[line];
    const bool of_all = std::ssize(pairs) == compared && pairs.front()->status == Pair::Status::compared;
    if (of_all || whole.pairs.size() == 1) continue;
    line += fmt::format(
        " ({})", pairs.size() == 1 ? pairs.front()->label : count_and_noun(pairs.size(), "configuration"));
  }
  return order;
}

std::vector<std::string> contrast_warnings(const Contrast& whole) {
  return lines_over_pairs(whole, [](const Pair& pair) {
    std::vector<std::string> lines;
    lines.reserve(pair.obstacles.size());
    for (const std::string& code : pair.obstacles)
      lines.push_back(fmt::format("{}: {}",
                                  code == "hardware_unknown" ? "Perhaps not comparable" : "Not comparable",
                                  obstacle_words(code)));
    for (const Measure* measure : pair.lacking) lines.push_back("The candidate lacks " + measure->key);
    if (pair.status == Pair::Status::failed) {
      lines.push_back("Failed: " + printable(pair.fault));
    } else if (pair.invalid_results > 0) {
      lines.push_back(fmt::format("Left out {}: {}", count_and_noun(pair.invalid_results, "invalid repeat"),
                                  printable(pair.fault)));
    }
    return lines;
  });
}

std::vector<std::string> contrast_differences(const Contrast& whole) {
  std::vector<std::string> all = lines_over_pairs(whole, [](const Pair& pair) {
    std::vector<std::string> lines;
    for (const SetupChange& change : pair.differences) {
      const auto words = [&](const std::optional<std::string>& value) -> std::string {
        if (!value || value->empty()) return value ? "(set)" : "(none)";
        return change.name == "commit" ? short_commit(*value) : printable(*value, 120);
      };
      const std::string what =
          change.section == change.name ? change.name : fmt::format("{} {}", change.section, change.name);
      lines.push_back(fmt::format("{}: {} → {}", what, words(change.baseline), words(change.value)));
    }
    return lines;
  });
  if (all.size() > most_listed_differences) {
    const std::size_t more = all.size() - most_listed_differences;
    all.resize(most_listed_differences);
    all.push_back(fmt::format("and {} more, which --json lists", more));
  }
  if (all.empty() && whole.finding) all.emplace_back("nothing that is recorded");
  return all;
}

std::string pair_heading(const Pair& pair) {
  return fmt::format("{}: {}, from {} against {}", pair.label, pair_verdict_words(pair),
                     count_and_noun(pair.candidate.size(), "result"), pair.baseline.size());
}

bool is_one_pair(const Contrast& whole) {
  return whole.pairs.size() == 1 && !whole.pairs.front().figures.empty();
}

}  // namespace

std::string contrast_text(const Contrast& whole, bool details) {
  std::string text = fmt::format("{}\nBaseline   {}\nCandidate  {}\n", contrast_headline(whole),
                                 terminal_text(contrast_side_words(whole.baseline)),
                                 terminal_text(contrast_side_words(whole.candidate)));
  const auto list = [&](std::string_view heading, std::string_view mark,
                        const std::vector<std::string>& lines) {
    if (!lines.empty()) text += fmt::format("\n{}", heading);
    for (const std::string& line : lines) text += fmt::format("{}{}\n", mark, terminal_text(line));
  };
  list("", "! ", contrast_warnings(whole));
  if (!is_one_pair(whole) && !whole.pairs.empty()) text += '\n' + terminal_table(pairs_table(whole));
  for (const Pair& pair : whole.pairs) {
    if ((details || is_one_pair(whole)) && !pair.figures.empty())
      text += fmt::format("\n== {}\n{}", terminal_text(pair_heading(pair)),
                          terminal_table(pair_figures_table(pair)));
  }
  list("What differs:\n", "  ", contrast_differences(whole));
  std::vector<std::string> notes = notes_on(whole);
  if (!details && !is_one_pair(whole) && whole.finding) notes.emplace_back("--details shows every figure.");
  list("", "* ", notes);
  return text;
}

std::string contrast_markdown(const Contrast& whole) {
  Comment comment;
  const auto list = [&](const std::vector<std::string>& lines, std::string_view mark = "") {
    std::string block;
    for (const std::string& line : lines) block += fmt::format("- {}{}\n", mark, markdown_text(line));
    return block;
  };
  comment.add(fmt::format("### {}\n", contrast_headline(whole)));
  if (whole.gated) comment.add(whole.gate_faults.empty() ? "**The gate holds.**\n" : "**The gate fails.**\n");
  comment.add(list({"Baseline " + contrast_side_words(whole.baseline),
                    "Candidate " + contrast_side_words(whole.candidate)}) +
              list(contrast_warnings(whole), "⚠️ "));
  if (!whole.pairs.empty()) comment.add(markdown_table(pairs_table(whole), "Configuration"));
  if (const auto differences = contrast_differences(whole); !differences.empty())
    comment.add("What differs:\n\n" + list(differences));
  comment.add(markdown_text(joined(notes_on(whole), " ")) + '\n');
  for (const Pair& pair : whole.pairs) {
    if (pair.figures.empty()) continue;
    // The blank lines keep the label in Markdown, whose escapes mean nothing to HTML.
    comment.add(fmt::format("<details><summary>\n\nAll figures of {}\n\n</summary>\n\n{}\n</details>\n",
                            markdown_text(pair_heading(pair)), markdown_table(pair_figures_table(pair), "")),
                false);
  }
  return comment.text();
}

}  // namespace wattmark::report
