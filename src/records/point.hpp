#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/json.hpp"
#include "base/time.hpp"
#include "records/summary.hpp"

namespace wattmark::records {

// What served the load. An empty name is unknown.
struct Deployment {
  std::string model, hardware, engine, precision;
  std::optional<std::uint32_t> gpus;  // Those that did the work, in all roles; not the allocation.
  // Of a deployment that splits its roles.
  std::optional<std::uint32_t> prefill_gpus, decode_gpus;
  // The server's flags and environment, less ports and secrets. Deployments that differ here never share a
  // curve.
  std::map<std::string, std::string> settings;
  bool simulated = false;
};

// What was asked of it, apart from how hard. Workloads that differ never share a curve.
struct WorkloadShape {
  std::string kind;  // "synthetic", "mooncake", "weka" or "prompts".
  std::optional<std::uint32_t> isl, osl;
  std::string source;  // The trace or prompt file's name.
  // The rest that shapes the requests, such as the endpoint type, length range or the file's hash.
  std::map<std::string, std::string> settings;
};

// How hard: the one thing that varies along a curve.
struct Pressure {
  std::string loop;  // "closed", "open" or "schedule".
  std::optional<std::uint32_t> concurrency;
  std::optional<double> requests_per_s;
  std::optional<double> speedup;  // Of a schedule.
};

// One load level on one deployment.
struct Point {
  std::string case_name;  // Empty for a plain `load`.
  Deployment deployment;
  WorkloadShape workload;
  Pressure pressure;
  WallTime started_at;  // The origin of its requests' times.
  json::object plan;    // The resolved load plan and case, seed included and secrets left out.
  Summary summary;
};

json::object to_json(const Summary& summary);
json::object to_json(const Deployment& deployment);
json::object to_json(const WorkloadShape& workload);
json::object to_json(const Pressure& pressure);

// Keys that are missing keep their defaults. Throws std::exception on a value of the wrong kind.
void from_json(const json::value& source, Summary& summary);
void from_json(const json::value& source, Deployment& deployment);
void from_json(const json::value& source, WorkloadShape& workload);
void from_json(const json::value& source, Pressure& pressure);

}  // namespace wattmark::records
