#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "planning/labels.hpp"
#include "planning/likeness.hpp"
#include "report/absence.hpp"
#include "report/formats.hpp"
#include "report/point_power.hpp"
#include "report/point_view.hpp"
#include "report/repeats.hpp"
#include "report/table.hpp"

// The report for people: a table for each group, with notes under it.
namespace wattmark::report {
namespace {

constexpr const char* no_results = "No results.\n";
constexpr const char* repeats_heading = "Means of the repeats, with their 95% intervals:";
constexpr std::size_t most_listed_points = 20;

struct FigureColumn {
  const char *title, *unit;
  const char* key;                  // In point_json().
  const char* statistic = nullptr;  // Of a distribution, or of the power.
};

bool any_point_of(const Report& report, const planning::Group& group, bool (*test)(const records::Point&)) {
  return std::ranges::any_of(group.curves, [&](const planning::Curve& curve) {
    return std::ranges::any_of(curve.points, [&](std::size_t place) { return test(report.points[place]); });
  });
}

std::vector<FigureColumn> figure_columns(const Report& report, const planning::Group& group) {
  std::vector<FigureColumn> columns{
      {"Per user", "tok/s", "interactivity_tokens_per_s"},
      {"Output", "tok/s", "output_tokens_per_s"},
      {"Total", "tok/s", "total_tokens_per_s"},
      {"TTFT p50", "ms", "ttft_ms", "p50"},
      {"TTFT p99", "ms", "ttft_ms", "p99"},
      {"TPOT p50", "ms", "tpot_ms", "p50"},
      {"TPOT p99", "ms", "tpot_ms", "p99"},
      {"E2E p50", "ms", "e2e_ms", "p50"},
  };
  if (group.per_gpu)
    columns.insert(columns.begin() + 3, {"Total", "tok/s/GPU", "total_tokens_per_s_per_gpu"});
  if (any_point_of(report, group, has_watts)) {
    columns.push_back({"Power", "W/GPU", "power", "avg_power_w"});
    columns.push_back({"Energy", "J/out tok", "power", "joules_per_output_token"});
  }
  return columns;
}

// Says each thing once, for all the points that it is true of.
class Footnotes {
 public:
  void add(store::PointId point, const std::string& text) {
    const auto [entry, is_new] = points_.try_emplace(text);
    if (is_new) order_.push_back(text);
    entry->second.insert(point);
  }

  std::vector<std::string> lines() const {
    std::vector<std::string> lines;
    for (const std::string& text : order_) {
      std::vector<std::string> ids;
      for (const store::PointId id : points_.at(text)) ids.push_back(std::to_string(id));
      std::string list = joined(std::span(ids).first(std::min(ids.size(), most_listed_points)), ", ");
      if (ids.size() > most_listed_points)
        list += fmt::format(" and {} more", ids.size() - most_listed_points);
      lines.push_back(fmt::format("Point{} {}: {}", ids.size() == 1 ? "" : "s", list, text));
    }
    return lines;
  }

 private:
  std::vector<std::string> order_;
  std::map<std::string, std::set<store::PointId>> points_;
};

void note_verdict(Footnotes& notes, const store::StoredPoint& point) {
  for (const std::string& reason : point.summary.verdict.reasons) notes.add(point.id, "invalid, " + reason);
  for (const std::string& warning : point.summary.verdict.warnings) {
    notes.add(point.id, "warning, " + warning.substr(0, warning.find(':')));
  }
  if (const std::string why = why_no_power(point); !why.empty())
    notes.add(point.id, "no power, because " + why);
  if (const std::string caveat = power_caveat(point); !caveat.empty()) notes.add(point.id, caveat);
}

std::vector<std::string> point_row(const Report& report, std::size_t place,
                                   const std::vector<FigureColumn>& columns, Footnotes& notes) {
  const store::StoredPoint& point = report.points[place];
  const KnownCounts requests = known_counts(point.summary);
  std::vector<std::string> row{std::to_string(point.id), planning::label_of(point.pressure),
                               requests.completed || requests.sent
                                   ? count_text(requests.completed) + "/" + count_text(requests.sent)
                                   : absent_mark};
  const json::value figures = point_json(point);
  for (const FigureColumn& column : columns) {
    const std::optional<double> figure = column.statistic != nullptr
                                             ? number_member(figures.at(column.key), column.statistic)
                                             : number_member(figures, column.key);
    row.push_back(figure_text(figure));
    if (!figure && column.key != std::string_view("power"))
      notes.add(point.id, fmt::format("{} because {}", absent_mark, why_absent(point, column.key)));
  }
  row.push_back(note_on(report, place));
  note_verdict(notes, point);
  return row;
}

Table group_table(const Report& report, const planning::Group& group, Footnotes& notes) {
  const std::vector<FigureColumn> columns = figure_columns(report, group);
  Table table{.columns = {{"Point"}, {"Load"}, {"Requests", "ok/sent"}}};
  for (const FigureColumn& column : columns) table.columns.push_back({column.title, column.unit});
  table.columns.push_back({"Note", "", Table::Align::left});
  // An imported curve has many layouts and runs, so its heading cannot name them.
  const bool imported = any_point_of(report, group, planning::is_imported);
  if (imported) {
    table.columns.insert(table.columns.begin() + 2,
                         {{"Layout", "", Table::Align::left}, {"Date", "", Table::Align::left}});
  }
  for (const planning::Curve& curve : group.curves) {
    Table::Section& section = table.sections.emplace_back();
    section.heading = curve.label;
    for (const std::size_t place : curve.points) {
      std::vector<std::string>& row = section.rows.emplace_back(point_row(report, place, columns, notes));
      if (!imported) continue;
      const records::Point& point = report.points[place];
      row.insert(row.begin() + 2, {or_absent(planning::layout_label(point.deployment)),
                                   or_absent(planning::day_label(planning::date_of(point)))});
    }
  }
  return table;
}

// It has no sections if nothing was repeated.
Table repeats_table(const Report& report, const planning::Group& group) {
  const std::vector<FigureColumn> columns = figure_columns(report, group);
  Table table{.columns = {{"Load"}, {"Repeats"}}};
  for (const FigureColumn& column : columns) table.columns.push_back({column.title, column.unit});
  table.columns.push_back({"Points", "", Table::Align::left});
  for (const planning::Curve& curve : group.curves) {
    Table::Section section{curve.label};
    for (const Repeats& repeats : repeats_on_curve(report.points, curve.points)) {
      auto& row = section.rows.emplace_back();
      row = {planning::label_of(repeats.front()->pressure), std::to_string(repeats.size())};
      for (const FigureColumn& column : columns) {
        const std::string statistic = column.statistic != nullptr ? std::string(".") + column.statistic : "";
        row.push_back(mean_text(mean_of(repeats, *find_measure(column.key + statistic))));
      }
      std::vector<std::string> ids;
      for (const store::StoredPoint* point : repeats) ids.push_back(std::to_string(point->id));
      row.push_back(printable(joined(ids, ","), 40));
    }
    if (!section.rows.empty()) table.sections.push_back(std::move(section));
  }
  return table;
}

}  // namespace

std::string terminal_report(const Report& report) {
  std::vector<std::string> parts;
  for (const planning::Group& group : report.comparison.groups) {
    Footnotes notes;
    std::string& text = parts.emplace_back("== " + terminal_text(group.label) + '\n');
    text += terminal_table(group_table(report, group, notes));
    for (const std::string& line : notes.lines()) text += "* " + terminal_text(line) + '\n';
    if (const Table repeats = repeats_table(report, group); !repeats.sections.empty())
      text += fmt::format("\n{}\n{}", repeats_heading, terminal_table(repeats));
  }
  if (parts.empty()) return no_results;
  parts.emplace_back("`wattmark report --point N --details` shows all of a point's figures and warnings.\n");
  return joined(parts, "\n");
}

std::string markdown_report(const Report& report) {
  std::vector<std::string> parts;
  for (const planning::Group& group : report.comparison.groups) {
    Footnotes notes;
    parts.push_back("### " + markdown_text(group.label) + '\n');
    parts.push_back(markdown_table(group_table(report, group, notes), "Curve"));
    std::string list;
    for (const std::string& line : notes.lines()) list += "- " + markdown_text(line) + '\n';
    if (!list.empty()) parts.push_back(list);
    if (const Table repeats = repeats_table(report, group); !repeats.sections.empty())
      parts.push_back(fmt::format("{}\n\n{}", repeats_heading, markdown_table(repeats, "Curve")));
  }
  return parts.empty() ? no_results : joined(parts, "\n");
}

}  // namespace wattmark::report
