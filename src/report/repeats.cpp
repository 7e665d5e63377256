#include "report/repeats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.hpp"
#include "planning/history.hpp"
#include "planning/likeness.hpp"
#include "report/table.hpp"
#include "report/track.hpp"

namespace wattmark::report {
namespace {

template <class MeanOf>
json::object means_json(std::size_t count, const MeanOf& mean_of_measure) {
  json::object out{{"count", count}, {"confidence", usual_confidence}};
  for (const Measure& measure : measures()) {
    const std::optional<Estimate> mean = mean_of_measure(measure);
    if (!mean) continue;
    const Interval interval = mean->interval();
    put_figure(out, "mean", measure.key, mean->value);
    put_figure(out, "low", measure.key, std::max(0.0, interval.low));
    put_figure(out, "high", measure.key, interval.high);
  }
  return out;
}

}  // namespace

std::vector<Repeats> repeats_on_curve(planning::Points points, const planning::Places& curve) {
  planning::Places valid = curve;
  std::erase_if(valid, [&](std::size_t place) {
    const records::Point& point = points[place];
    return !point.summary.verdict.valid || planning::is_imported(point) ||
           planning::search_role(point) == "scout";
  });
  std::vector<Repeats> all;
  for (const planning::Places& level : planning::split_into_levels(points, valid)) {
    std::map<std::string, std::size_t> singles_of_commit;
    for (const planning::Places& run : planning::repeats_by_run(points, level)) {
      const std::size_t at =
          run.size() > 1
              ? all.size()
              : singles_of_commit.try_emplace(run_with_origin(points[run.front()]).commit, all.size())
                    .first->second;
      if (at == all.size()) all.emplace_back();
      for (const std::size_t place : run) all[at].push_back(&points[place]);
    }
  }
  std::erase_if(all, [](const Repeats& repeats) { return repeats.size() < 2; });
  return all;
}

std::optional<Estimate> mean_of(const Repeats& repeats, const Measure& measure) {
  if (!measure.of) return std::nullopt;
  std::vector<double> values;
  for (const store::StoredPoint* point : repeats) {
    if (const auto value = measure.of(*point); value && point->summary.verdict.valid)
      values.push_back(*value);
  }
  return mean_of_repeats(values);
}

std::string mean_text(const std::optional<Estimate>& mean) {
  if (!mean) return absent_mark;
  if (mean->value <= 0) return figure_text(mean->value);
  return fmt::format("{} ±{:.1f}%", figure_text(mean->value),
                     100 * (mean->interval().high / mean->value - 1));
}

std::string repeats_text(const Repeats& given) {
  Repeats repeats = given;
  std::erase_if(repeats, [](const store::StoredPoint* point) { return !point->summary.verdict.valid; });
  if (repeats.size() < 2) return "Fewer than two repeats are valid, so there is no interval.\n";
  Table table{
      .columns = {{"Figure", "", Table::Align::left}, {"Mean"}, {"95% interval"}, {"Lowest"}, {"Highest"}},
      .sections = {{}}};
  for (const Measure& measure : measures()) {
    const std::optional<Estimate> mean = mean_of(repeats, measure);
    if (!mean || !measure.shown) continue;
    std::vector<double> values;
    for (const store::StoredPoint* point : repeats) {
      if (const auto value = measure.of(*point)) values.push_back(*value);
    }
    const Interval interval = mean->interval();
    table.sections.front().rows.push_back(
        {measure.title, figure_text(mean->value),
         fmt::format("{} to {}", figure_text(std::max(0.0, interval.low)), figure_text(interval.high)),
         figure_text(std::ranges::min(values)), figure_text(std::ranges::max(values))});
  }
  return fmt::format("Over {} valid repeats of {}, points {} to {}:\n{}", repeats.size(), given.size(),
                     given.front()->id, given.back()->id, terminal_table(table));
}

json::value repeats_json(const Repeats& repeats) {
  json::array ids;
  for (const store::StoredPoint* point : repeats) {
    if (point->summary.verdict.valid) ids.push_back(point->id);
  }
  if (ids.size() < 2) return nullptr;
  json::object out =
      means_json(ids.size(), [&](const Measure& measure) { return mean_of(repeats, measure); });
  out["point_ids"] = std::move(ids);
  return out;
}

json::value repeats_json(std::span<const KeyedFigures> repeats) {
  if (repeats.size() < 2) return nullptr;
  return means_json(repeats.size(), [&](const Measure& measure) {
    std::vector<double> values;
    for (const KeyedFigures& figures : repeats) {
      if (const auto found = figures.find(measure.key); found != figures.end() && found->second)
        values.push_back(*found->second);
    }
    return mean_of_repeats(values);
  });
}

void put_figure(json::object& out, std::string_view part, std::string_view key, double figure) {
  json::value* place = &out[part];
  for (const std::string_view name : split(key, '.'))
    place = &(place->is_object() ? place->get_object() : place->emplace_object())[name];
  *place = std::isfinite(figure) ? json::value(figure) : json::value();
}

}  // namespace wattmark::report
