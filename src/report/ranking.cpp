#include "report/ranking.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/json_absent.hpp"
#include "base/text.hpp"
#include "planning/labels.hpp"
#include "planning/likeness.hpp"
#include "planning/setups.hpp"
#include "report/limit_checks.hpp"
#include "report/point_view.hpp"
#include "report/table.hpp"

namespace wattmark::report {

Ranking::Ranking(const Report& report, std::vector<Slo> slos, Runs runs)
    : report_(report), slos_(std::move(slos)), runs_(runs) {
  for (const planning::Group& group : report.comparison.groups) {
    std::vector<Entry>& entries = groups_.emplace_back();
    for (const planning::Curve& curve : group.curves) entries.push_back(entry_for(curve));
    std::ranges::stable_sort(entries, std::greater(), &Entry::throughput);
  }
}

// With neither a point nor a reason if it cannot be judged.
Ranking::Entry Ranking::entry_at(const planning::Curve& curve, const planning::Places& level,
                                 const store::StoredPoint& point) const {
  planning::Setup setup{.point = &point};
  planning::gather_repeats(setup, report_.points, level, [&](const records::Point& other) {
    return runs_ == Runs::all || (!point.run.id.empty() && other.run.id == point.run.id);
  });
  // Limits that a search's brief look held, or a run whose queue was still growing, may not hold for long.
  if (planning::warns_of(point, "short_probe") || setup.queue_grew()) return {&curve};

  Entry entry{.curve = &curve, .repeats = setup.valid};
  entry.checks = planning::worst_checks(
      setup, [&](const store::StoredPoint& repeat) { return checks_of(slos_, point_json(repeat)); });
  const std::string load = planning::label_of(point.pressure);
  const auto missed = std::ranges::find(entry.checks, false, &planning::LimitCheck::holds);
  if (missed != entry.checks.end()) {
    const Slo& slo = slos_[static_cast<std::size_t>(missed - entry.checks.begin())];
    entry.reason = fmt::format("at {}, {} is {}", load, slo.figure,
                               missed->value ? figure_text(missed->value) : "not recorded");
    if (setup.valid.size() > 1)
      entry.reason +=
          fmt::format(" in point {}, the worst of {} repeats", missed->point_id, setup.valid.size());
  } else if (setup.failed != nullptr) {
    entry.reason = fmt::format("at {}, {}", load, failed_repeat_text(*setup.failed));
  } else {
    entry.best = &point;
    entry.throughput = planning::frontier_throughput(point);
  }
  return entry;
}

Ranking::Entry Ranking::entry_for(const planning::Curve& curve) const {
  if (report_.points[curve.points.front()].run.unofficial)
    return {.curve = &curve, .reason = "its run is unofficial"};
  Entry entry{&curve};
  bool unsettled = false;
  for (const planning::Places& level : planning::split_into_levels(report_.points, curve.points)) {
    for (const std::size_t place : level) {
      const store::StoredPoint& point = report_.points[place];
      if (!point.summary.verdict.valid || report_.comparison.standings[place].superseded_by ||
          !planning::frontier_throughput(point))
        continue;
      Entry here = entry_at(curve, level, point);
      unsettled = unsettled || here.repeats.empty();
      if (here.throughput > entry.throughput || entry.repeats.empty()) entry = std::move(here);
    }
  }
  if (entry.repeats.empty())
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
      json::array& ids = row["repeat_point_ids"].emplace_array();
      for (const store::StoredPoint* repeat : entry.repeats) ids.emplace_back(repeat->id);
      row["limits"] = checks_json(entry.checks);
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
      for (const planning::LimitCheck& check : entry.checks) row.push_back(figure_text(check.value));
    }
    row.resize(5 + slos_.size(), absent_mark);
    const bool repeated = entry.best != nullptr && entry.repeats.size() > 1 && !slos_.empty();
    row.push_back(repeated ? fmt::format("limits by the worst of {} repeats", entry.repeats.size())
                           : entry.reason);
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
