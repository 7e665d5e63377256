#include "telemetry/collectors/log_files.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/csv.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "base/timestamp.hpp"
#include "base/write_all.hpp"
#include "telemetry/energy_counter.hpp"

namespace wattmark::collectors {

LogPaths::LogPaths(const std::string& path) : gpus(path) {
  const std::string stem = lowered(path).ends_with(".csv") ? path.substr(0, path.size() - 4) : path;
  cpu = stem + "_cpu.csv";
  energy_start = stem + telemetry::start_counters_ending;
  energy_end = stem + telemetry::end_counters_ending;
}

LogFile::LogFile(std::string path, const Collector& collector, std::vector<std::size_t> places)
    : path_(std::move(path)), collector_(collector), places_(std::move(places)) {
  std::string header = "timestamp,gpu,uuid,kind";
  for (const char* name : reading_names) header += fmt::format(",{}", name);
  write_file(path_, header + ",collector,power_field\n");
  file_ = Descriptor(::open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!file_) throw system_failure("cannot write " + printable(path_));
}

void LogFile::add(std::span<const Sample> samples) {
  std::string rows;
  for (const Sample& sample : samples) {
    if (std::ranges::count(places_, sample.device) == 0) continue;
    const Device& device = collector_.devices()[sample.device];
    rows += exact_iso_utc(sample.at);
    rows += fmt::format(",{},{},{}", csv::text_cell(device.id), csv::text_cell(device.uuid), device.kind);
    for (const auto& value : sample.values) rows += value ? fmt::format(",{}", *value) : ",";
    rows += fmt::format(",{},{}\n", collector_.name(), sample.power_field);
    if (const auto joules = sample.values[energy_counter]) sampled_counters_[device.id] = *joules;
  }
  if (!write_all(file_, rows)) throw system_failure("cannot write " + printable(path_));
}

telemetry::Counters LogFile::counters() const {
  if (!sampled_counters_.empty()) return sampled_counters_;
  telemetry::Counters counters = collector_.read_counters();
  std::erase_if(counters, [&](const auto& counter) {
    return std::ranges::none_of(
        places_, [&](std::size_t place) { return collector_.devices()[place].id == counter.first; });
  });
  return counters;
}

void write_counters(const std::string& path, const telemetry::Counters& counters) {
  if (counters.empty()) return;
  std::string text = "gpu,total_energy_consumption\n";
  for (const auto& [gpu, joules] : counters) text += fmt::format("{},{}\n", csv::text_cell(gpu), joules);
  write_file(path, text);
}

}  // namespace wattmark::collectors
