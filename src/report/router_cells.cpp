#include "report/router_cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/json_absent.hpp"
#include "base/text.hpp"

namespace wattmark::report {
namespace {

constexpr const char* cells_title = "Router benchmark (simulated workers)";

const json::value* in_plan(const records::Point& point, std::string_view block, std::string_view key) {
  const json::value* found = point.plan.if_contains(block);
  return found != nullptr ? member(*found, key) : nullptr;
}

// Atomesh gives the upper edge of a 10 µs bucket. Above 10 ms its buckets are wide, and ours stay narrow.
double bucket_edge_ms(double latency_ms) {
  return std::ceil(latency_ms * 100 - 1e-6) / 100;
}

std::string milliseconds_text(std::optional<double> latency_ms) {
  return latency_ms ? fmt::format("{:.3f}", *latency_ms) : absent_mark;
}

Table cells_table(std::span<const Cell> cells) {
  Table table{.columns = {{"Concurrency"},
                          {"Duration", "s"},
                          {"Completed"},
                          {"Failed"},
                          {"Throughput", "req/s"},
                          {"Avg Latency", "ms"},
                          {"P99", "ms"},
                          {"P999", "ms"}}};
  const auto topology = [](const Cell& cell) {
    return fmt::format("{}P{}D", cell.prefill_workers, cell.decode_workers);
  };
  std::map<std::string, std::set<std::string>> cases_of;
  for (const Cell& cell : cells) cases_of[topology(cell)].insert(cell.point->case_name);
  for (const Cell& cell : cells) {
    std::string heading = topology(cell);
    if (cases_of[heading].size() > 1) heading += ", " + cell.point->case_name;
    if (table.sections.empty() || table.sections.back().heading != heading)
      table.sections.push_back({heading});
    const records::RequestCounts& requests = cell.point->summary.requests;
    table.sections.back().rows.push_back({std::to_string(cell.concurrency),
                                          fmt::format("{}", cell.duration_s),
                                          std::to_string(requests.completed), std::to_string(requests.failed),
                                          figure_text(cell.requests_per_s), milliseconds_text(cell.mean_ms),
                                          milliseconds_text(cell.p99_ms), milliseconds_text(cell.p999_ms)});
  }
  return table;
}

std::vector<std::string> cells_notes(std::span<const Cell> cells) {
  std::vector<std::string> notes;
  const auto note = [&](const std::string& text) {
    if (std::ranges::find(notes, text) == notes.end()) notes.push_back(text);
  };
  for (const Cell& cell : cells) {
    const records::Verdict& verdict = cell.point->summary.verdict;
    if (!verdict.valid) note(cell.name + " is invalid: " + joined(verdict.reasons, "; "));
  }
  for (const Cell& cell : cells) {
    if (const auto commit = case_field(*cell.point, "commit")) note("Commit: " + *commit);
    if (const auto run = case_field(*cell.point, "ci_run")) note("Run: " + *run);
  }
  return notes;
}

}  // namespace

std::optional<std::string> case_field(const records::Point& point, std::string_view key) {
  const json::value* field = in_plan(point, "case", key);
  return field != nullptr && field->is_string() ? std::optional<std::string>(field->as_string())
                                                : std::nullopt;
}

std::optional<Cell> as_cell(const store::StoredPoint& point) {
  const json::value* roles = in_plan(point, "case", "roles");
  const json::value* streamed = in_plan(point, "target", "stream");
  const json::value* duration = in_plan(point, "extent", "duration_s");
  if (!point.deployment.simulated || point.pressure.loop != "closed" || !point.pressure.concurrency ||
      roles == nullptr || !roles->is_array() || streamed == nullptr || *streamed != false ||
      duration == nullptr || !duration->is_number() || in_plan(point, "extent", "requests") != nullptr) {
    return std::nullopt;
  }
  Cell cell{.point = &point,
            .name = fmt::format("{}-conc{}", point.case_name, *point.pressure.concurrency),
            .concurrency = *point.pressure.concurrency,
            .duration_s = duration->to_number<double>()};
  for (const json::value& role : roles->as_array()) {
    cell.prefill_workers += string_member(role, "role") == "prefill" ? 1 : 0;
    cell.decode_workers += string_member(role, "role") == "decode" ? 1 : 0;
  }
  if (cell.prefill_workers == 0) return std::nullopt;
  const auto& settings = point.deployment.settings;
  if (const auto policy = settings.find("router --policy"); policy != settings.end())
    cell.policy = policy->second;
  if (!point.summary.verdict.valid || !point.summary.e2e_ms) return cell;

  cell.requests_per_s = static_cast<double>(point.summary.requests.completed) / cell.duration_s;
  cell.mean_ms = point.summary.e2e_ms->mean;
  cell.p99_ms = bucket_edge_ms(*point.summary.e2e_ms->p99);
  cell.p999_ms = bucket_edge_ms(*point.summary.e2e_ms->p999);
  return cell;
}

std::vector<Cell> router_cells(std::span<const store::StoredPoint> points) {
  std::map<std::string, Cell> newest;
  for (const store::StoredPoint& point : points) {
    const auto cell = as_cell(point);
    if (!cell) continue;
    Cell& kept = newest.try_emplace(cell->name, *cell).first->second;
    if (std::tie(point.started_at, point.id) > std::tie(kept.point->started_at, kept.point->id)) kept = *cell;
  }
  std::vector<Cell> cells;
  cells.reserve(newest.size());
  for (auto& [name, cell] : newest) cells.push_back(std::move(cell));
  std::ranges::sort(cells, {}, [](const Cell& cell) {
    return std::tie(cell.prefill_workers, cell.decode_workers, cell.point->case_name, cell.concurrency);
  });
  return cells;
}

json::object to_json(const Cell& cell) {
  const records::RequestCounts& requests = cell.point->summary.requests;
  json::object out;
  out["benchmark_name"] = cell.name;
  out["policy"] = text_or_null(cell.policy);
  out["prefill_workers"] = cell.prefill_workers;
  out["decode_workers"] = cell.decode_workers;
  out["consumer_threads"] = cell.concurrency;
  out["duration_seconds"] = cell.duration_s;
  out["total"] = requests.sent;
  out["completed"] = requests.completed;
  out["failed"] = requests.failed;
  out["request_throughput"] = or_null(cell.requests_per_s);
  out["avg_latency_ms"] = or_null(cell.mean_ms);
  out["p99_latency_ms"] = or_null(cell.p99_ms);
  out["p999_latency_ms"] = or_null(cell.p999_ms);
  out["commit"] = or_null(case_field(*cell.point, "commit"));
  out["ci_run"] = or_null(case_field(*cell.point, "ci_run"));
  out["point_id"] = cell.point->id;
  out["simulated"] = cell.point->deployment.simulated;
  out["valid"] = cell.point->summary.verdict.valid;
  return out;
}

std::string terminal_cells(std::span<const Cell> cells) {
  std::string text = fmt::format("== {}\n{}", cells_title, terminal_table(cells_table(cells)));
  for (const std::string& note : cells_notes(cells)) text += "* " + terminal_text(note) + '\n';
  return text;
}

std::string markdown_cells(std::span<const Cell> cells) {
  std::string list;
  for (const std::string& note : cells_notes(cells)) list += "- " + markdown_text(note) + '\n';
  return fmt::format("### {}\n\n{}{}{}", cells_title, markdown_table(cells_table(cells), "Topology"),
                     list.empty() ? "" : "\n", list);
}

}  // namespace wattmark::report
