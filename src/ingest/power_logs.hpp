#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ingest/folder_logs.hpp"
#include "ingest/runs.hpp"
#include "telemetry/bundle.hpp"

namespace wattmark::ingest {

// Raise it when a reader's change should replace the samples that are stored.
constexpr std::uint32_t parser_version = 1;

// A log, or a bundle with a log for each host.
struct PowerLogs : telemetry::Bundle {
  std::vector<json::object> digests;  // One for each log.
  std::optional<std::string> fault;   // The verdict's reason, if it could not be read at all.
  std::vector<Problem> warnings;
};

// Reads on demand and holds only the last, as a run may have hundreds.
class PowerLogReader {
 public:
  PowerLogReader(const Options& options, Outcome& outcome) : options_(&options), outcome_(&outcome) {}

  // Its warnings go to the outcome once.
  std::shared_ptr<PowerLogs> read(const Item& item);

  // Those that are the point's own, of the logs beside it and the bundles above it.
  std::vector<const Item*> logs_for(const Candidate& candidate, FolderLogs& beside,
                                    std::vector<const Item*> bundles = {});

  // Finds the logs that lie with each point, and gives raw results their power. Returns the points by log.
  std::map<const Item*, std::vector<const Candidate*>> measure(RunWork& work);

 private:
  std::optional<LogStretch> stretch_of(const Item& log);
  void measure_point(const Candidate& candidate, const std::vector<const Item*>& logs);

  const Options* options_;
  Outcome* outcome_;
  const Item* last_item_ = nullptr;
  std::shared_ptr<PowerLogs> last_;
  std::map<const Item*, std::optional<LogStretch>> stretches_;  // Of all that were read.
};

}  // namespace wattmark::ingest
