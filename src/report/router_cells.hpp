#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "report/table.hpp"
#include "store/stored_point.hpp"

// A cell is a point that measures a router and nothing else: simulated prefill and decode workers, whole
// replies, a closed loop and a set duration. Its names and figures are those of Atomesh's mocker benchmark.
namespace wattmark::report {

struct Cell {
  const store::StoredPoint* point = nullptr;
  std::string name;  // "CASE-conc4"
  std::string policy;
  std::uint32_t prefill_workers = 0, decode_workers = 0, concurrency = 0;
  double duration_s = 0;  // As it was set.
  // Empty if the point is invalid.
  std::optional<double> requests_per_s, mean_ms, p99_ms, p999_ms;
};

std::optional<Cell> as_cell(const store::StoredPoint& point);
// The newest of each name, valid or not, by topology and concurrency.
std::vector<Cell> router_cells(std::span<const store::StoredPoint> points);

json::object to_json(const Cell& cell);
std::string terminal_cells(std::span<const Cell> cells);
std::string markdown_cells(std::span<const Cell> cells);

// A field of the case that a point was measured in, such as "commit" or "ci_run".
std::optional<std::string> case_field(const records::Point& point, std::string_view key);

}  // namespace wattmark::report
