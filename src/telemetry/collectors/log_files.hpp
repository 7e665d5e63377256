#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/descriptor.hpp"
#include "telemetry/collectors/collector.hpp"

// The files of `telemetry record`. Whole rows are written as they come, so a killed recording keeps them.
namespace wattmark::collectors {

// NAME.csv and those beside it.
struct LogPaths {
  explicit LogPaths(const std::string& path);
  std::string gpus, cpu, energy_start, energy_end;
};

class LogFile {
 public:
  // Writes the devices at `places` among the collector's. Its calls throw Failure.
  LogFile(std::string path, const Collector& collector, std::vector<std::size_t> places);

  void add(std::span<const Sample> samples);
  // Those of its devices: from their latest samples, or else read now.
  telemetry::Counters counters() const;

 private:
  std::string path_;
  const Collector& collector_;
  std::vector<std::size_t> places_;
  Descriptor file_;
  telemetry::Counters sampled_counters_;
};

// Nothing is written for no counters.
void write_counters(const std::string& path, const telemetry::Counters& counters);

}  // namespace wattmark::collectors
