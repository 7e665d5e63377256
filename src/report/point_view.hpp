#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "store/stored_point.hpp"

namespace wattmark::report {

// What `load --json` prints: every key of records::Summary, and
//   point_id, case, model, hardware, engine, precision     an unknown name is null
//   gpus, prefill_gpus, decode_gpus, settings{}, simulated
//   workload{}, workload_label, pressure{}, pressure_label, concurrency, started_at, seed
//   layout_label, run{}, imported_from, tags{}             started_at is null if the source has no date
//   power_verdict                                          "valid", "unvalidated", "unavailable" or null
//   input_tokens_per_s_per_gpu, output_tokens_per_s_per_gpu, total_tokens_per_s_per_gpu
//   input_tokens_per_s_per_prefill_gpu, output_tokens_per_s_per_decode_gpu     of a split deployment only
//   absent{}     for each main figure that is null, by its key, the reason in words
json::object point_json(const store::StoredPoint& point);

// What `load` prints: the answer first, then the figures behind it and the verdict. Ends in a newline.
std::string point_text(const store::StoredPoint& point);

// Each role's own work over its own GPUs. Empty unless the deployment splits its roles.
std::optional<double> input_tokens_per_s_per_prefill_gpu(const records::Point& point);
std::optional<double> output_tokens_per_s_per_decode_gpu(const records::Point& point);

// The latency whose inverse is the point's interactivity, in words.
std::string_view interactivity_source(const records::Point& point);

// When it began or, if its source does not say, its run's date.
std::optional<WallTime> start_of(const records::Point& point);

}  // namespace wattmark::report
