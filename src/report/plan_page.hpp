#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "report/table.hpp"

// What every plan's text is written with: readers of its JSON, and a page for the terminal or Markdown.
namespace wattmark::report {

constexpr auto flush_left = Table::Align::left;

inline std::string word_in(const json::value& object, std::string_view key) {
  return std::string(string_member(object, key).value_or(""));
}

inline const json::array& items_in(const json::value& object, std::string_view key) {
  return object.at(key).as_array();
}

inline std::string exact_in(const json::value& object, std::string_view key) {
  const json::value* number = member(object, key);
  return number != nullptr ? compact_json(*number) : absent_mark;
}

inline std::string figure_in(const json::value& object, std::string_view key, int decimals = 2,
                             double scale = 1) {
  const std::optional<double> figure = number_member(object, key);
  if (!figure) return absent_mark;
  const double scaled = *figure * scale;
  const bool too_small = scaled != 0 && std::abs(scaled) < std::pow(10.0, -decimals);
  return too_small ? fmt::format("{:.2g}", scaled) : fmt::format("{:.{}f}", scaled, decimals);
}

inline std::string range_in(const json::value& object, std::string_view low, std::string_view high,
                            int decimals, double scale = 1) {
  if (member(object, low) == nullptr) return absent_mark;
  return figure_in(object, low, decimals, scale) + " to " + figure_in(object, high, decimals, scale);
}

// "1 rack", "14 racks"
inline std::string counted_in(const json::value& object, std::string_view key, std::string_view noun) {
  return fmt::format("{} {}{}", exact_in(object, key), noun, number_member(object, key) == 1.0 ? "" : "s");
}

class PlanPage {
 public:
  explicit PlanPage(bool markdown) : markdown_(markdown) {}

  void line(std::string_view text) {
    text_ += markdown_ ? markdown_text(text) + "\n\n" : terminal_text(text) + '\n';
  }
  void heading(std::string_view text) {
    text_ += markdown_ ? "### " + markdown_text(text) + "\n\n" : "\n== " + terminal_text(text) + '\n';
  }
  // Each section is one series, or one cap.
  void table(const Table& table, std::string_view title) {
    if (!table.sections.empty())
      text_ += markdown_ ? markdown_table(table, title) + '\n' : terminal_table(table);
  }
  // The sections' headings are short enough for a first column.
  void flat_table(Table rows, const std::string& title) {
    if (!markdown_) {
      rows.columns.insert(rows.columns.begin(), {title, "", flush_left});
      for (Table::Section& section : rows.sections) {
        for (auto& row : section.rows) row.insert(row.begin(), std::exchange(section.heading, ""));
      }
    }
    table(rows, title);
  }
  void gap() { text_ += markdown_ ? "" : "\n"; }
  // A command to copy. Markdown indents it, since no text can end such a block.
  void code(std::string_view text) { text_ += "    " + terminal_text(text) + (markdown_ ? "\n\n" : "\n"); }
  // Items of a list, which end_facts() closes.
  void bullet(std::string_view text) {
    text_ += markdown_ ? "- " + markdown_text(text) + '\n' : "* " + terminal_text(text) + '\n';
  }
  void fact(std::string_view name, std::string_view text) {
    if (markdown_) return bullet(fmt::format("{}: {}", name, text));
    line(fmt::format("  {:<9} {}", name, text));
  }
  void end_facts() { text_ += markdown_ ? "\n" : ""; }
  void say_if_several(std::size_t studies) {
    if (studies < 2) return;
    gap();
    line(fmt::format(
        "These are {} models or workloads, each on its own. --model and --workload choose among them.",
        studies));
  }
  void verbatim(const std::string& lines) { text_ += lines; }

  void note(const std::string& subject, const std::string& text) {
    auto& subjects = notes_[text];
    if (subjects.empty() || subjects.back() != subject) subjects.push_back(subject);
  }
  void take_notes(const std::string& subject, const json::value& object) {
    for (const json::value& text : items_in(object, "notes")) note(subject, std::string(text.as_string()));
    if (number_member(object, "invalid_points") > 0) note(subject, "invalid points are left out");
  }
  // Each once. A note that is true of `all` subjects names none.
  void flush_notes(std::size_t all = 0) {
    constexpr std::size_t most_named = 4;
    for (const auto& [text, subjects] : notes_) {
      std::string named = joined(std::span(subjects).first(std::min(subjects.size(), most_named)), "; ");
      if (subjects.size() > most_named) named += fmt::format(" and {} more", subjects.size() - most_named);
      bullet(subjects.size() == all ? text : fmt::format("{}: {}", named, text));
    }
    if (markdown_ && !notes_.empty()) text_ += '\n';
    notes_.clear();
  }

  const std::string& text() const { return text_; }

 private:
  bool markdown_;
  std::string text_;
  std::map<std::string, std::vector<std::string>> notes_;
};

inline std::string tariff_text(const json::value& inputs) {
  std::string text =
      fmt::format("GPU prices: {} tier of {}", word_in(inputs, "tier"), word_in(inputs, "price_table"));
  for (const auto& own : inputs.at("own_usd_per_gpu_hour").as_object()) {
    text += fmt::format("; your ${} an hour for {}", compact_json(own.value()),
                        own.key() == "*" ? "any hardware" : std::string_view(own.key()));
  }
  return text + '.';
}

inline std::string dated_name(const json::value& series) {
  std::string name = word_in(series, "series");
  if (const auto date = string_member(series, "date")) name += fmt::format(", {}", *date);
  return name;
}

}  // namespace wattmark::report
