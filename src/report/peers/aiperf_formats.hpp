#pragma once

#include <string>

#include "base/json.hpp"
#include "report/peers/aiperf_metrics.hpp"

namespace wattmark::report::aiperf {

// Each metric under its tag.
void add_metrics_json(json::object& object, const Metrics& metrics);

std::string metrics_csv(Metrics metrics, bool simulated);

// Rows of the time slices' CSV, each after `lead`.
std::string slice_csv(Metrics metrics, std::string_view lead);

std::string console_tables(Metrics metrics, bool simulated);

// One line of profile_export.jsonl. `origin` is when the point started.
void append_record_line(std::string& out, const records::Request& request, const Record& record,
                        WallTime origin);

json::object error_json(std::optional<int> http_status, const std::string& cause, const std::string& message);

}  // namespace wattmark::report::aiperf
