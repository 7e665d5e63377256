#include "report/ranking.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/json_absent.hpp"
#include "base/text.hpp"
#include "planning/labels.hpp"
#include "planning/setups.hpp"
#include "report/point_view.hpp"
#include "report/table.hpp"

namespace wattmark::report {

Ranking::Ranking(const Report& report, std::vector<Slo> slos) : report_(report), slos_(std::move(slos)) {
  for (const planning::Group& group : report.comparison.groups) {
    std::vector<Entry>& entries = groups_.emplace_back();
    for (const planning::Curve& curve : group.curves) entries.push_back(entry_for(curve));
    std::ranges::stable_sort(entries, std::greater(), &Entry::throughput);
  }
}

Ranking::Entry Ranking::entry_for(const planning::Curve& curve) const {
  Entry entry{&curve};
  if (report_.points[curve.points.front()].run.unofficial)
    return {.curve = &curve, .reason = "its run is unofficial"};
  bool unsettled = false;
  for (const std::size_t place : curve.points) {
    const store::StoredPoint& point = report_.points[place];
    const auto throughput = planning::frontier_throughput(point);
    if (!point.summary.verdict.valid || report_.comparison.standings[place].superseded_by || !throughput)
      continue;
    // Limits that a search's brief look held, or a run whose queue was still growing, may not hold for long.
    if (planning::warns_of(point, "short_probe") || planning::warns_of(point, "growing_queue")) {
      unsettled = true;
      continue;
    }
    const json::value figures = point_json(point);
    const auto missed = std::ranges::find_if(slos_, [&](const Slo& slo) { return !slo.holds(figures); });
    if (missed == slos_.end()) {
      if (throughput > entry.throughput) entry = {&curve, &point, throughput};
    } else if (entry.best == nullptr && entry.reason.empty()) {
      const auto figure = missed->figure_in(figures);
      entry.reason = fmt::format("at {}, {} is {}", planning::label_of(point.pressure), missed->figure,
                                 figure ? figure_text(figure) : "not recorded");
    }
  }
  if (entry.best == nullptr && entry.reason.empty())
    entry.reason = unsettled ? "a search only probed it briefly, or its queue kept growing"
                             : "it has no valid point with a throughput";
  return entry;
}

bool Ranking::has_winner() const {
  return std::ranges::any_of(groups_, [](const auto& entries) { return entries.front().best != nullptr; });
}

const std::string& Ranking::case_of(const Entry& entry) const {
  return report_.points[entry.curve->points.front()].case_name;
}

json::object Ranking::document() const {
  json::array limits, groups;
  for (const Slo& slo : slos_) limits.emplace_back(slo.text());
  for (const planning::Group& group : report_.comparison.groups) {
    json::array ranking;
    for (const Entry& entry : groups_[groups.size()]) {
      json::object row;
      row["rank"] = entry.best != nullptr ? json::value(ranking.size() + 1) : json::value();
      row["case"] = text_or_null(case_of(entry));
      row["curve_label"] = entry.curve->label;
      row["throughput"] = or_null(entry.throughput);
      row["reason"] = entry.best != nullptr ? json::value() : json::value(entry.reason);
      row["point"] = entry.best != nullptr ? json::value(point_json(*entry.best)) : json::value();
      ranking.push_back(std::move(row));
    }
    groups.push_back(
        json::object{{"label", group.label},
                     {"simulated", report_.points[group.curves.front().points.front()].deployment.simulated},
                     {"per_gpu", group.per_gpu},
                     {"ranking", std::move(ranking)}});
  }
  return {{"slo", std::move(limits)}, {"groups", std::move(groups)}};
}

std::string Ranking::group_text(std::size_t index, bool markdown) const {
  const planning::Group& group = report_.comparison.groups[index];
  Table table{.columns = {{"Case", "", Table::Align::left},
                          {"Point"},
                          {"Load"},
                          {"Total", group.per_gpu ? "tok/s/GPU" : "tok/s"},
                          {"Per user", "tok/s"}}};
  for (const Slo& slo : slos_) table.columns.push_back({slo.figure});
  table.columns.push_back({"Note", "", Table::Align::left});
  if (!markdown) table.columns.insert(table.columns.begin(), {"Rank"});

  for (const Entry& entry : groups_[index]) {
    const auto is_namesake = [&](const Entry& other) { return case_of(other) == case_of(entry); };
    const bool named = !case_of(entry).empty() && std::ranges::count_if(groups_[index], is_namesake) == 1;
    std::vector<std::string> row{named ? case_of(entry) : entry.curve->label};
    if (const store::StoredPoint* best = entry.best) {
      row.insert(row.end(),
                 {std::to_string(best->id), planning::label_of(best->pressure), figure_text(entry.throughput),
                  figure_text(best->summary.interactivity_tokens_per_s)});
      for (const Slo& slo : slos_) row.push_back(figure_text(slo.figure_in(point_json(*best))));
    }
    row.resize(5 + slos_.size(), absent_mark);
    row.push_back(entry.reason);
    std::string rank = entry.best != nullptr ? std::to_string(table.sections.size() + 1) : absent_mark;
    if (!markdown) row.insert(row.begin(), std::exchange(rank, ""));
    table.sections.push_back({rank, {row}});
  }
  return markdown ? fmt::format("### {}\n\n{}", markdown_text(group.label), markdown_table(table, "Rank"))
                  : fmt::format("== {}\n{}", terminal_text(group.label), terminal_table(table));
}

std::string Ranking::render(Format format) const {
  if (format == Format::json) return pretty_json(document());
  if (groups_.empty()) return "No results.\n";
  std::vector<std::string> limits(slos_.size());
  std::ranges::transform(slos_, limits.begin(), &Slo::text);
  const std::string title =
      "The most throughput" + (limits.empty() ? "" : " with " + joined(limits, " and "));
  std::vector<std::string> parts{(format == Format::markdown ? markdown_text(title) : title) + '\n'};
  for (std::size_t group = 0; group < groups_.size(); ++group)
    parts.push_back(group_text(group, format == Format::markdown));
  return joined(parts, "\n");
}

}  // namespace wattmark::report
