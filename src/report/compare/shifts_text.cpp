#include <fmt/core.h>

#include <algorithm>
#include <cstddef>

#include "base/counted.hpp"
#include "base/text.hpp"
#include "report/compare/shifts.hpp"
#include "report/compare/wording.hpp"

// A history's changes for people, under the commits that brought them.
namespace wattmark::report {
namespace {

std::string shift_place_words(const Result& result) {
  return result.run.commit.empty() ? "run " + planning::label_of(result.run)
                                   : short_commit(result.run.commit);
}

// As `git log` takes it.
std::string shift_range_words(const Shift& shift) {
  const std::string from = shift_place_words(*shift.surely_before),
                    to = shift_place_words(*shift.surely_after);
  if (shift.surely_before->run.commit.empty() || shift.surely_after->run.commit.empty())
    return from + " to " + to;
  return from == to ? "no new commit" : from + ".." + to;
}

std::string shifts_headline(const Shifts& shifts) {
  const std::string searched = count_and_noun(shifts.configurations, "configuration");
  if (shifts.configurations == 0) return "No history to search";
  if (shifts.found.empty()) return "No level changed in " + searched;
  const auto worse =
      static_cast<std::size_t>(std::ranges::count(shifts.found, Finding::worse, &Shift::finding));
  return fmt::format("{} in {}: {} worse ({} not mended), {} better",
                     count_and_noun(shifts.found.size(), "level change"), searched, worse, shifts.standing(),
                     shifts.found.size() - worse);
}

Table shifts_table(const Shifts& shifts) {
  constexpr Table::Align left = Table::Align::left;
  Table table{.columns = {{"Configuration", "", left},
                          {"Figure", "", left},
                          {"Before"},
                          {"After"},
                          {"Change"},
                          {"95% interval"},
                          {"Verdict", "", left},
                          {"Cause lies in", "", left}}};
  std::ptrdiff_t standing = 0;  // Under each commit, the losses that stand come first.
  for (const Shift& shift : shifts.found) {
    const std::string heading =
        fmt::format("{} at {}", planning::day_label(shift.first->date), shift_place_words(*shift.first));
    if (table.sections.empty() || table.sections.back().heading != heading) {
      table.sections.push_back({heading});
      standing = 0;
    }
    const Measure& measure = *shift.measure;
    table.sections.back().rows.push_back(
        {shift.label, measure.title, measure_text(measure, shift.before), measure_text(measure, shift.after),
         amount_text(measure, shift.amount), interval_text(measure, shift.interval),
         shift.finding == Finding::worse && !shift.stands ? "worse, since mended" : words_for(shift.finding),
         shift_range_words(shift)});
    auto& rows = table.sections.back().rows;
    if (shift.stands) std::rotate(rows.begin() + standing++, rows.end() - 1, rows.end());
  }
  return table;
}

std::vector<std::string> shifts_notes(const Shifts& shifts) {
  std::vector<std::string> notes;
  if (shifts.simulated) notes.emplace_back("Simulated results are among them.");
  if (shifts.copies > 0) notes.push_back(copies_note(shifts.copies));
  if (shifts.too_short > 0) {
    notes.push_back(fmt::format("Left out for having fewer than {} dated runs: {}.", shortest_history,
                                count_and_noun(shifts.too_short, "configuration")));
  }
  if (shifts.of_unknown_machine > 0) {
    notes.push_back(fmt::format("Left out for recording no hardware: {}. --same-hardware takes them in.",
                                count_and_noun(shifts.of_unknown_machine, "configuration")));
  }
  notes.emplace_back(
      "A level takes several results to show. `wattmark compare latest` judges the newest run.");
  return notes;
}

}  // namespace

std::string shifts_text(const Shifts& shifts) {
  std::string text = shifts_headline(shifts) + "\n\n";
  if (!shifts.found.empty()) {
    Table table = shifts_table(shifts);
    for (Table::Section& section : table.sections) section.heading = "== " + section.heading;
    text += terminal_table(table) + '\n';
  }
  for (const std::string& note : shifts_notes(shifts)) text += "* " + note + '\n';
  return text;
}

std::string shifts_markdown(const Shifts& shifts) {
  Comment comment;
  comment.add("### " + shifts_headline(shifts) + '\n');
  comment.add(joined(shifts_notes(shifts), " ") + '\n');
  if (!shifts.found.empty()) comment.add(markdown_table(shifts_table(shifts), "First seen"));
  return comment.text();
}

}  // namespace wattmark::report
