#pragma once

#include <optional>
#include <string>
#include <vector>

#include "planning/curves.hpp"
#include "records/evaluation.hpp"

namespace wattmark::report {

// One result feeds every format.
struct Report {
  std::vector<store::StoredPoint> points;
  planning::Comparison comparison;
  std::vector<records::Evaluation> evaluations;  // For the job summary and benchmark-action.
};

// Each list that is not empty must have a match. Names are globs and ignore letter case.
struct Filter {
  std::vector<store::PointId> ids;
  std::vector<std::string> models, cases, hardware, engines;
  bool valid_only = false;
  bool latest_only = false;  // Leaves out points that a repeat has superseded.
  std::vector<std::string> runs;
  std::optional<WallTime> date;  // Leaves out what came after that UTC day, or has no date.
};

// Labels and frontiers are those of the points that pass the filter.
Report make_report(std::vector<store::StoredPoint> points, const Filter& filter = {},
                   std::vector<records::Evaluation> evaluations = {});

// What `report --json` prints and the dashboard draws. Any figure may be null.
//
//   points[]  in the order of the table: by group, curve and load level. Each is a point_json() plus
//     group_id, curve_id, curve_label
//     throughput                         the chart's y, in the unit of its group
//     on_frontier, on_curve_frontier     of its group, and of its own curve
//     superseded_by                      the point_id of the point that stands for it, or null
//     note                               "frontier", "invalid", "unofficial", "superseded by 7",
//                                        "replaced by run 42" or ""
//     commit, ci_run                     of the CI job that measured it
//     repeats                            as repeats.hpp has them, or null if it was measured once
//   cells[]   the points that measure a router, as router_cells.hpp has them
//   curves[]
//     id, group_id, label, simulated, unofficial
//     point_ids[]                        the line to draw: valid, not superseded, with x and y, by load level
//     frontier_point_ids[]               by rising x
//   groups[]  one chart each
//     id, label, model, workload_label, simulated, per_gpu
//     interactivity_label, throughput_label      axis titles, with their units
//     curve_ids[], frontier_point_ids[]
//
// Group and curve ids are their places in their arrays.
json::object to_json(const Report& report);

enum class Format { table, markdown, csv, json, benchmark_action, job_summary };

// github-action-benchmark judges a whole file in one direction.
enum class Better { either, bigger, smaller };
std::string benchmark_action(const Report& report, Better better);

// Ends in a newline.
std::string render(const Report& report, Format format);

}  // namespace wattmark::report
