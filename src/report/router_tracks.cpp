#include "report/router_tracks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/json_absent.hpp"
#include "base/text.hpp"
#include "planning/history.hpp"
#include "report/point_view.hpp"
#include "report/repeats.hpp"
#include "report/router_cells.hpp"

namespace wattmark::report {
namespace {

constexpr std::string_view cell_figure_prefix = "Atomesh-Mocker::";
constexpr std::string_view level_marker = "-conc";

constexpr std::array cell_figures{
    std::pair(std::string_view(" request throughput"), &TrackedCell::requests_per_s),
    std::pair(std::string_view(" avg latency"), &TrackedCell::mean_ms),
    std::pair(std::string_view(" p99 latency"), &TrackedCell::p99_ms),
    std::pair(std::string_view(" p999 latency"), &TrackedCell::p999_ms),
    std::pair(std::string_view(" failed requests"), &TrackedCell::failed)};

std::string case_of_cell(const TrackedCell& cell) {
  return cell.name.substr(0, cell.name.rfind(level_marker));
}

// From "cell=NAME prefill=1 decode=1 …".
std::string_view word_after(std::string_view extra, std::string_view label) {
  for (const std::string_view word : split(extra, ' ')) {
    if (word.starts_with(label)) return word.substr(label.size());
  }
  return {};
}

void describe_cell(TrackedCell& cell, const records::NamedFigure& figure) {
  cell.run = figure.run;
  cell.date = figure.run.date;
  cell.policy = word_after(figure.extra, "policy=");
  cell.prefill_workers = parse_integer(word_after(figure.extra, "prefill="));
  cell.decode_workers = parse_integer(word_after(figure.extra, "decode="));
  cell.concurrency = parse_integer(word_after(figure.extra, "consumers="));
  if (const std::size_t level = cell.name.rfind(level_marker);
      !cell.concurrency && level != std::string::npos)
    cell.concurrency = parse_integer(cell.name.substr(level + level_marker.size()));
  cell.duration_s = parse_double(word_after(figure.extra, "duration_seconds="));
  cell.completed = parse_double(word_after(figure.extra, "request_number="));
}

}  // namespace

bool is_cell_figure(const records::NamedFigure& figure) {
  return figure.name.starts_with(cell_figure_prefix);
}

std::vector<TrackedCell> imported_cells(std::span<const records::NamedFigure> figures) {
  std::vector<TrackedCell> cells;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (const records::NamedFigure& figure : figures) {
    if (!is_cell_figure(figure)) continue;
    const std::string_view rest = std::string_view(figure.name).substr(cell_figure_prefix.size());
    for (const auto& [ending, field] : cell_figures) {
      if (!rest.ends_with(ending)) continue;
      const std::string name(rest.substr(0, rest.size() - ending.size()));
      const auto [place, is_new] = places.try_emplace({figure.run.id, name}, cells.size());
      if (is_new) {
        cells.emplace_back().name = name;
        describe_cell(cells.back(), figure);
      }
      TrackedCell& cell = cells[place->second];
      cell.*field = figure.value;
      cell.valid = cell.requests_per_s.has_value();
    }
  }
  return cells;
}

TrackedCell own_cell(const Cell& cell) {
  const store::StoredPoint& point = *cell.point;
  return {{point.started_at, run_with_origin(point), point.summary.verdict.valid},
          cell.name,
          cell.policy,
          point.id,
          cell.prefill_workers,
          cell.decode_workers,
          cell.concurrency,
          cell.duration_s,
          static_cast<double>(point.summary.requests.completed),
          static_cast<double>(point.summary.requests.failed),
          cell.requests_per_s,
          cell.mean_ms,
          cell.p99_ms,
          cell.p999_ms};
}

KeyedFigures TrackedCell::figures() const {
  return {{"requests_per_s", requests_per_s},
          {"e2e_ms.mean", mean_ms},
          {"e2e_ms.p99", p99_ms},
          {"e2e_ms.p999", p999_ms},
          {"requests.failed", failed},
          {"failed_share", failed_share(completed, failed)}};
}

std::string TrackedCell::topology() const {
  if (!prefill_workers || !decode_workers) return case_of_cell(*this);
  return fmt::format("{}P{}D", *prefill_workers, *decode_workers);
}

std::vector<CellTrack> router_tracks(std::span<const store::StoredPoint> points,
                                     std::span<const records::NamedFigure> figures) {
  std::map<std::pair<bool, std::string>, CellTrack> by_name;
  for (const TrackedCell& cell : imported_cells(figures)) {
    if (!cell.run.unofficial) by_name[{true, cell.name}].push_back(cell);
  }
  std::map<std::string, planning::Places> own;
  for (std::size_t place = 0; place < points.size(); ++place) {
    if (const auto cell = as_cell(points[place]); cell && !points[place].run.unofficial)
      own[cell->name].push_back(place);
  }
  const auto cell_at = [&](std::size_t place) { return own_cell(as_cell(points[place]).value()); };
  for (const auto& [name, places] : own) {
    for (const planning::Places& run : planning::repeats_by_run(points, places)) {
      TrackedCell& cell = by_name[{false, name}].emplace_back(cell_at(planning::middle_repeat(points, run)));
      if (run.size() > 1) std::ranges::transform(run, std::back_inserter(cell.repeats), cell_at);
    }
  }
  std::vector<CellTrack> tracks;
  tracks.reserve(by_name.size());
  for (auto& [_, track] : by_name) {
    settle_track(track,
                 [](const TrackedCell& one) { return one.point_id ? Imprint() : imprint_of(one.figures()); });
    for (std::size_t place = 0; place < track.size(); ++place) {
      const auto earlier = results_before(track, place, [](const TrackedCell&) { return true; });
      track[place].judgement =
          judge_speed(change_of(track[place], earlier, ChangeIn::percent,
                                [](const TrackedCell& one) { return one.requests_per_s; }));
    }
    tracks.push_back(std::move(track));
  }
  const auto order = [](const CellTrack& track) {
    const TrackedCell& cell = track.back();
    return std::tuple(!cell.point_id, cell.prefill_workers, cell.decode_workers, case_of_cell(cell),
                      cell.concurrency);
  };
  std::stable_sort(tracks.begin(), tracks.end(),
                   [&](const CellTrack& a, const CellTrack& b) { return order(a) < order(b); });
  return tracks;
}

json::object to_json(const TrackedCell& cell) {
  json::object out = entry_json(cell);
  out["name"] = cell.name;
  out["case"] = case_of_cell(cell);
  out["source"] = cell.point_id ? "own" : "imported";
  out["point_id"] = or_null(cell.point_id);
  out["topology"] = cell.topology();
  out["policy"] = text_or_null(cell.policy);
  out["prefill_workers"] = or_null(cell.prefill_workers);
  out["decode_workers"] = or_null(cell.decode_workers);
  out["concurrency"] = or_null(cell.concurrency);
  out["duration_s"] = or_null(cell.duration_s);
  out["completed"] = or_null(cell.completed);
  out["failed"] = or_null(cell.failed);
  out["requests_per_s"] = or_null(cell.requests_per_s);
  out["mean_ms"] = or_null(cell.mean_ms);
  out["p99_ms"] = or_null(cell.p99_ms);
  out["p999_ms"] = or_null(cell.p999_ms);
  out["change"] = to_json(cell.judgement, "throughput_pct");
  std::vector<KeyedFigures> repeats;
  for (const TrackedCell& repeat : cell.repeats) {
    if (repeat.valid) repeats.push_back(repeat.figures());
  }
  out["repeats"] = repeats_json(repeats);
  return out;
}

}  // namespace wattmark::report
