#pragma once

#include <memory>
#include <optional>
#include <string>

#include "records/sink.hpp"

namespace wattmark::report {

struct AiperfOptions {
  std::string prefix;  // Replaces "profile_export" and "profile_export_aiperf" in the files' names.
  bool per_request = true;
  std::optional<double> slice_s;  // Also sum up each slice of this length, by when requests were sent.
};

// Writes a point as AIPerf's files, by AIPerf's definitions. Records go to disk as they come.
class AiperfExport : public records::Sink {
 public:
  // Of the finished point: AIPerf's console tables, and the content of profile_export_aiperf.json.
  virtual std::string tables() const = 0;
  virtual const json::object& summary() const = 0;
};

// profile_export.jsonl and profile_export_aiperf.{json,csv} in `folder`, which is made when the point begins.
std::unique_ptr<AiperfExport> aiperf_export(const std::string& folder, const AiperfOptions& options = {});

// AIPerf's console tables, as far as a summary holds their figures. Empty if no request completed.
std::string aiperf_tables(const records::Point& point);

}  // namespace wattmark::report
