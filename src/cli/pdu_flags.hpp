#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "power/meter.hpp"

namespace wattmark::cli {

// The flags that read the log of a wall meter or PDU.
struct PduFlags {
  std::vector<std::string> files;
  power::MeterOptions options;
  power::MeterBoundary boundary = power::MeterBoundary::ac;
  std::optional<WallTime> from, to;

  void add_to(Command& command, const std::string& from_help);
  // Throws InputError if the other flags came without --meter.
  void require_files() const;

  power::MeterLog read() const { return read_meter_files(files, options); }
  telemetry::Window window_in(const power::MeterLog& log) const;
};

}  // namespace wattmark::cli
